-- Moving among hunks and deciding on them. Each decision names the hunks that are drawn,
-- so none that the user has yet to see slips in.
local chat = require('agentls.chat')
local marks = require('agentls.marks')
local message = require('agentls.message')
local place = require('agentls.place')
local prompt = require('agentls.prompt')
local quickfix = require('agentls.quickfix')
local server = require('agentls.server')
local sessions = require('agentls.sessions')
local text = require('agentls.text')

local M = {}

local NONE = 'no hunk is pending'
local MAX_QUOTED_LINES = 12

---@type string? The session that the user last accepted from.
local accepted_from

---@param buf integer
---@return string
local function file_of(buf)
  return vim.fn.resolve(vim.api.nvim_buf_get_name(buf))
end

---@param hunks agentls.Hunk[]
---@param otherwise string
---@return agentls.Hunk[]
local function expect(hunks, otherwise)
  if #hunks == 0 then
    message.warn(#sessions.undecided() == 0 and NONE or otherwise)
  end
  return hunks
end

---The hunks on some lines of the current buffer or of the quickfix window. The user is told if there are none.
---@param first integer
---@param last integer
---@return agentls.Hunk[]
function M.on_lines(first, last)
  local buf, keys = vim.api.nvim_get_current_buf(), quickfix.keys(first, last)
  local file = file_of(buf)
  local found = vim.tbl_filter(function(hunk)
    if keys then
      return vim.list_contains(keys, marks.key(hunk))
    end
    local top, bottom = marks.locate(hunk, buf)
    return hunk.file == file and (hunk.kind ~= 'edit' or top <= last and bottom + (hunk.old and 0 or 1) >= first)
  end, sessions.undecided())
  local edits = vim.tbl_filter(function(hunk) -- A move is on every line, but yields to an edit there.
    return hunk.kind == 'edit'
  end, found)
  return expect(first == last and #edits > 0 and edits or found, 'no hunk is here; :Agentls next goes to one')
end

---@return agentls.Hunk[]
function M.in_file()
  local file = file_of(place.cursor().buf)
  return expect(
    vim.tbl_filter(function(hunk)
      return hunk.file == file
    end, sessions.undecided()),
    'no hunk is in this file'
  )
end

---@return agentls.Hunk[]
function M.all()
  return expect(sessions.undecided(), NONE)
end

---@param verb 'accept'|'reject'
---@param hunks agentls.Hunk[]
function M.decide(verb, hunks)
  local ids = {}
  for _, hunk in ipairs(hunks) do
    ids[hunk.session] = ids[hunk.session] or {}
    table.insert(ids[hunk.session], hunk.id)
  end
  for session, chosen in pairs(ids) do
    accepted_from = verb == 'accept' and session or accepted_from
    server.execute(verb, { session = session, hunks = chosen })
  end
end

---@return string? session The one that the user last accepted from.
function M.accepted_from()
  return accepted_from
end

function M.undo()
  local session = accepted_from or sessions.current and sessions.current.id
  if not session then
    return message.warn('there is no accept to undo')
  end
  server.execute('undo', { session = session })
end

---@param hunk agentls.Hunk
local function visit(hunk)
  local win = place.window()
  if win then
    vim.api.nvim_set_current_win(win)
  else
    vim.cmd('topleft vnew')
  end
  vim.cmd("normal! m'")
  local buf = place.buffers()[hunk.file] or vim.fn.bufadd(hunk.file)
  vim.bo[buf].buflisted = true
  vim.cmd.buffer(buf)
  vim.fn.cursor(marks.locate(hunk, buf), 1)
  vim.cmd('normal! ^zvzz')
  marks.reveal_top(hunk, buf)
end

---Goes to the next or previous hunk, through all files and around the end.
---@param direction 1|-1
function M.jump(direction)
  local hunks, at = M.all(), place.cursor()
  local file, line = file_of(at.buf), at.range.start.line + 1
  local from, to = 1, #hunks
  if direction < 0 then
    from, to = to, from
  end
  local target = from
  for i = from, #hunks > 0 and to or from - direction, direction do
    local hunk = hunks[i]
    local ahead = hunk.file == file and marks.locate(hunk, at.buf) - line or (hunk.file > file and 1 or -1)
    if ahead * direction > 0 then
      target = i
      break
    end
  end
  if hunks[target] then
    visit(hunks[target])
    message.mention(('hunk %d of %d'):format(target, #hunks))
  end
end

---Lists the hunks in the quickfix window, and goes to the first.
function M.list()
  local first = M.all()[1]
  if first then
    quickfix.open()
    chat.fit()
    visit(first)
  end
end

---@param sign string
---@param lines? string
---@return string
local function quote(sign, lines)
  return vim.iter(text.lines(lines)):take(MAX_QUOTED_LINES):fold('', function(quoted, line)
    return quoted .. '\n' .. sign .. line
  end)
end

---Opens the prompt for a remark on a hunk, which goes to the agent together with the hunk.
---@param hunk? agentls.Hunk
function M.comment(hunk)
  if not hunk then
    return
  end
  if vim.fn.win_gettype() == 'quickfix' then
    visit(hunk)
  end
  prompt.open({
    title = ('Comment on %s:%d'):format(hunk.path, hunk.line),
    session = hunk.session,
    mode = 'code',
    place = place.cursor(),
    appendix = ('\n\nThis is about your change to %s:%s%s'):format(
      hunk.path,
      quote('-', hunk.old),
      quote('+', hunk.new)
    ),
  })
end

return M
