-- Draws hunks in their buffers: the old lines tinted, and the new ones as virtual lines below them.
local colours = require('agentls.colours')
local place = require('agentls.place')
local preview = require('agentls.preview')
local text = require('agentls.text')

local M = {}

local namespace = vim.api.nvim_create_namespace('agentls.hunks')

---@class agentls.Drawn
---@field hunk agentls.Hunk
---@field span integer The mark on the lines that it takes out, or else on the line that it follows.
---@field preview integer The mark with its virtual lines.

---@type table<integer, { width: integer, hunks: table<string, agentls.Drawn> }>
local by_buffer = {}
---@type agentls.Hunk[]
local wanted = {}

---@param hunk agentls.Hunk
---@return string
function M.key(hunk)
  return hunk.session .. ' ' .. hunk.id
end

---@param buf integer
---@return integer? columns For text in the narrowest window that shows the buffer, with room for a sign column.
local function width_of(buf)
  return vim.iter(vim.fn.win_findbuf(buf)):fold(nil, function(least, win)
    return math.min(least or math.huge, vim.api.nvim_win_get_width(win) - vim.fn.getwininfo(win)[1].textoff - 2)
  end)
end

---@param buf integer
---@param hunk agentls.Hunk
---@return integer first From 0.
---@return integer last
local function rows_of(buf, hunk)
  local count, bottom = #text.lines(hunk.old), vim.api.nvim_buf_line_count(buf) - 1
  local first = math.min(math.max(count > 0 and hunk.line - 1 or hunk.line - 2, 0), bottom)
  return first, math.min(first + math.max(count - 1, 0), bottom)
end

---@param buf integer
---@param mark integer
---@return integer? row
local function row_of(buf, mark)
  return vim.api.nvim_buf_get_extmark_by_id(buf, namespace, mark, {})[1]
end

---@param hunk agentls.Hunk
---@return boolean
local function is_above_all(hunk)
  return hunk.kind == 'edit' and hunk.line == 1 and not hunk.old
end

---Virtual lines above the first line are out of view until a window is scrolled to them.
---@param hunk agentls.Hunk
---@param buf integer
function M.reveal_top(hunk, buf)
  for _, win in ipairs(is_above_all(hunk) and vim.fn.win_findbuf(buf) or {}) do
    vim.api.nvim_win_call(win, function()
      if vim.fn.line('w0') == 1 then
        vim.fn.winrestview({ topfill = vim.api.nvim_win_text_height(win, { end_row = 0 }).fill })
      end
    end)
  end
end

---@param buf integer
---@param hunk agentls.Hunk
---@param width integer
---@return agentls.Drawn
local function put(buf, hunk, width)
  local first, last = rows_of(buf, hunk)
  local span = { sign_text = is_above_all(hunk) and '↑' or '↓', sign_hl_group = 'Added', priority = 9 } -- Diagnostics keep their signs.
  if hunk.state == 'conflict' then
    span.sign_text, span.sign_hl_group = '!', 'AgentlsNote'
  elseif hunk.old and hunk.kind ~= 'move' then
    span.sign_text, span.sign_hl_group, span.line_hl_group, span.end_row = '-', 'Removed', 'AgentlsOld', last
  end
  return {
    hunk = hunk,
    span = vim.api.nvim_buf_set_extmark(buf, namespace, first, 0, span),
    preview = vim.api.nvim_buf_set_extmark(buf, namespace, last, 0, {
      virt_lines = preview.lines(hunk, buf, width),
      virt_lines_above = is_above_all(hunk),
    }),
  }
end

---@param buf integer
---@param drawn agentls.Drawn
---@param hunk agentls.Hunk
---@return boolean
local function still_shows(buf, drawn, hunk)
  local first, last = rows_of(buf, hunk)
  return drawn.hunk.state == hunk.state and row_of(buf, drawn.span) == first and row_of(buf, drawn.preview) == last
end

---Touches only the marks that are wrong, as most have followed the text by themselves.
---@param buf integer
---@param hunks agentls.Hunk[]
local function draw_buffer(buf, hunks)
  local old = by_buffer[buf] or { width = vim.o.columns, hunks = {} }
  local new = { width = width_of(buf) or old.width, hunks = {} }
  for _, hunk in ipairs(hunks) do
    local key = M.key(hunk)
    local drawn = old.hunks[key]
    if drawn and new.width == old.width and still_shows(buf, drawn, hunk) then
      drawn.hunk, new.hunks[key], old.hunks[key] = hunk, drawn, nil
    else
      new.hunks[key] = put(buf, hunk, new.width)
    end
  end
  for _, drawn in pairs(old.hunks) do
    vim.api.nvim_buf_del_extmark(buf, namespace, drawn.span)
    vim.api.nvim_buf_del_extmark(buf, namespace, drawn.preview)
  end
  if hunks[1] then -- Last, since an old preview would count as well.
    M.reveal_top(hunks[1], buf)
  end
  by_buffer[buf] = #hunks > 0 and new or nil
end

---Where a hunk is now.
---@param hunk agentls.Hunk
---@param buf? integer Its file's buffer, if that is loaded.
---@return integer first From 1.
---@return integer last
function M.locate(hunk, buf)
  local drawn = buf and by_buffer[buf] and by_buffer[buf].hunks[M.key(hunk)]
  local first = buf and drawn and row_of(buf, drawn.span)
  if not buf or not drawn or not first then
    return hunk.line, hunk.line
  end
  return first + 1, math.max(first, row_of(buf, drawn.preview) or 0) + 1
end

---@param hunks agentls.Hunk[] All that are undecided, with line numbers that are right for the buffers.
function M.draw(hunks)
  colours.define()
  wanted = hunks
  local by_file = vim.defaulttable(function()
    return {}
  end)
  for _, hunk in ipairs(hunks) do
    table.insert(by_file[hunk.file], hunk)
  end
  for file, buf in pairs(place.buffers()) do
    draw_buffer(buf, by_file[file])
  end
end

---Draws the hunks of buffers that have just been loaded, or whose windows have another width.
function M.fit()
  if #wanted == 0 then
    return
  end
  local buffers = place.buffers()
  for _, hunk in ipairs(wanted) do
    local buf = buffers[hunk.file]
    local drawn = by_buffer[buf] and by_buffer[buf].hunks[M.key(hunk)]
    local row = drawn and row_of(buf, drawn.span)
    if row then -- The user may have typed since the server gave the line.
      hunk.line = hunk.line + row - rows_of(buf, hunk)
    end
  end
  M.draw(wanted)
end

return M
