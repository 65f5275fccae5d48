-- The hunks as a quickfix list. Decided ones keep their entries, so that :cnext skips nothing.
local marks = require('agentls.marks')
local place = require('agentls.place')
local preview = require('agentls.preview')
local sessions = require('agentls.sessions')
local text = require('agentls.text')

local M = {}

---@type integer?
local list_id
---@type table<string, string> The state of each hunk in the list.
local listed = {}

---@param hunk agentls.Hunk
---@return string
local function describe(hunk)
  if not sessions.is_undecided(hunk) then
    return '(' .. hunk.state .. ')'
  end
  local first_line = text.line((hunk.new or hunk.old or ''):match('%S[^\n]*') or '')
  return ('+%d -%d  %s'):format(#text.lines(hunk.new), #text.lines(hunk.old), preview.note(hunk) or first_line)
end

---Brings the list up to date, if there is one.
function M.update()
  if not list_id then
    return
  end
  local states = {}
  local hunks = vim.tbl_filter(function(hunk)
    local key = marks.key(hunk)
    states[key] = (listed[key] or sessions.is_undecided(hunk)) and hunk.state or nil
    return states[key] ~= nil
  end, sessions.hunks())
  if vim.deep_equal(states, listed) then
    return
  end
  listed = states
  local buffers = place.buffers()
  local items = vim.tbl_map(function(hunk)
    local line = marks.locate(hunk, buffers[hunk.file])
    return {
      bufnr = buffers[hunk.file] or vim.fn.bufadd(hunk.file),
      lnum = line,
      text = describe(hunk),
      user_data = marks.key(hunk),
    }
  end, hunks)
  local current = vim.fn.getqflist({ id = list_id, idx = 0 }).idx
  vim.fn.setqflist({}, 'r', { id = list_id, items = items, idx = math.max(1, math.min(current, #items)) })
end

---Makes a new list and shows it.
function M.open()
  vim.fn.setqflist({}, ' ', { title = 'agentls' })
  list_id, listed = vim.fn.getqflist({ id = 0 }).id, {}
  M.update()
  vim.cmd('botright copen ' .. math.min(math.max(vim.tbl_count(listed), 3), 8))
end

---In the quickfix window, the keys of the hunks on some of its lines.
---@param first integer
---@param last integer
---@return any[]?
function M.keys(first, last)
  if vim.fn.win_gettype() ~= 'quickfix' then
    return nil
  end
  return vim.tbl_map(function(item)
    return item.user_data or ''
  end, vim.list_slice(vim.fn.getqflist(), first, last))
end

return M
