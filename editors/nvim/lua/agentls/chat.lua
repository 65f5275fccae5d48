-- The chat split: the current session's transcript above, and the prompt below.
local colours = require('agentls.colours')
local options = require('agentls.options')
local scratch = require('agentls.scratch')
local sessions = require('agentls.sessions')
local text = require('agentls.text')

local M = {}

local BATCH_MS = 40 -- However fast a reply streams, it costs one redraw in this time.
local PROMPT_HEIGHT = 4

---@type { transcript?: integer, prompt?: integer }
local buffers = {}
---@type agentls.Transcript? The one that the buffer holds.
local drawn
local due = false

---@param name 'transcript'|'prompt'
---@return integer? win In this tab.
local function window(name)
  local win = scratch.is_loaded(buffers[name]) and vim.fn.bufwinid(buffers[name]) or -1
  return win ~= -1 and win or nil
end

---@return boolean
function M.is_open()
  return window('transcript') ~= nil
end

---@return boolean
function M.has_cursor()
  return vim.tbl_contains(buffers, vim.api.nvim_get_current_buf())
end

local function draw()
  local buf, transcript = buffers.transcript, sessions.current and sessions.current.transcript
  if not buf or #vim.fn.win_findbuf(buf) == 0 then
    return
  end
  local same, lines =
    transcript and transcript == drawn and transcript.unchanged or 0, transcript and transcript.lines or {}
  local count = vim.api.nvim_buf_line_count(buf)
  if same == #lines and same == count then
    return
  end
  local following = vim.tbl_filter(function(win)
    return same == 0 or vim.api.nvim_win_get_cursor(win)[1] == count
  end, vim.fn.win_findbuf(buf))
  vim.bo[buf].modifiable = true
  vim.api.nvim_buf_set_lines(buf, same, -1, false, vim.list_slice(lines, same + 1))
  vim.bo[buf].modifiable = false
  colours.code_blocks(buf, lines, same)
  for _, win in ipairs(following) do
    if same == 0 then -- The old scroll position may lie at the end of a shorter conversation, and hide the rest.
      vim.api.nvim_win_call(win, function()
        vim.fn.winrestview({ topline = 1, lnum = 1 })
      end)
    end
    vim.api.nvim_win_set_cursor(win, { math.max(#lines, 1), vim.v.maxcol })
  end
  drawn = transcript
  if transcript then
    transcript.unchanged = #lines
  end
end

function M.draw_soon()
  if not due then
    due = true
    vim.defer_fn(function()
      due = false
      draw()
    end, BATCH_MS)
  end
end

---@return string
function M.title()
  local status = sessions.current and sessions.current.status
  return (' %%<%s%%= %s '):format(text.for_bar(status and status.model or 'agentls'), sessions.summary())
end

---@return string
function M.fold_text()
  local last, count = vim.v.foldend, text.count(vim.v.foldend - vim.v.foldstart + 1, 'line')
  if vim.startswith(vim.fn.getline(last), '│') then
    return '│ Reasoning, ' .. count
  end
  local tail = vim.fn.getline(last) == '┆ ' and vim.fn.getline(last - 1) or vim.fn.getline(last)
  return ('%s  (%s)'):format(tail:gsub('\t', ' '), count)
end

function M.update_bars()
  vim.api.nvim_exec_autocmds('User', { pattern = 'AgentlsStatus', modeline = false })
  vim.cmd('redrawstatus!')
end

function M.close()
  for name in pairs(buffers) do
    local win = window(name)
    if win and not pcall(vim.api.nvim_win_close, win, true) then -- It is the last window.
      vim.api.nvim_win_call(win, vim.cmd.enew)
    end
  end
end

---Gives the prompt its height back, after another window has opened below it.
function M.fit()
  local win = window('prompt')
  if win then
    vim.api.nvim_win_set_height(win, PROMPT_HEIGHT)
  end
end

local function close_if_half_gone()
  if not window('transcript') or not window('prompt') then
    M.close()
  end
end

---So that :quit in the last window of code does not leave the chat behind.
local function close_if_left_alone()
  local others = vim.tbl_filter(function(win)
    return vim.fn.win_gettype(win) ~= 'popup' and win ~= window('transcript') and win ~= window('prompt')
  end, vim.api.nvim_tabpage_list_wins(0))
  if #others == 1 and others[1] == vim.api.nvim_get_current_win() then
    M.close()
  end
end

vim.api.nvim_create_autocmd(
  'QuitPre',
  { group = vim.api.nvim_create_augroup('agentls.chat', {}), callback = close_if_left_alone }
)

---@return integer buf
local function new_transcript_buffer()
  local buf = scratch.new('chat')
  vim.bo[buf].modifiable, vim.bo[buf].undolevels, vim.bo[buf].tabstop = false, -1, 4
  for _, key in ipairs({ 'i', 'a', '<CR>' }) do
    vim.keymap.set('n', key, '<Cmd>Agentls ask<CR>', { buffer = buf })
  end
  vim.keymap.set('n', 'r', '<Cmd>Agentls recheck<CR>', { buffer = buf })
  drawn = nil
  return buf
end

---@param name 'transcript'|'prompt'
---@param create fun(): integer
---@param layout vim.api.keyset.win_config
---@param settings table<string, any> Window options.
local function open_window(name, create, layout, settings)
  if not scratch.is_loaded(buffers[name]) then
    local buf = create()
    vim.keymap.set('n', 'q', M.close, { buffer = buf, nowait = true, desc = 'Close the chat' })
    vim.keymap.set('n', '<C-c>', '<Cmd>Agentls stop<CR>', { buffer = buf })
    vim.api.nvim_create_autocmd('BufWinLeave', { buffer = buf, callback = vim.schedule_wrap(close_if_half_gone) })
    buffers[name] = buf
  end
  local win = vim.api.nvim_open_win(buffers[name], false, layout)
  local plain = {
    number = false,
    relativenumber = false,
    signcolumn = 'no',
    foldcolumn = '0',
    statuscolumn = ' ',
    colorcolumn = '',
  }
  local prose = { wrap = true, linebreak = true, list = false, spell = false, cursorline = false, winfixwidth = true }
  for option, value in pairs(vim.tbl_extend('error', plain, prose, settings)) do
    vim.wo[win][0][option] = value
  end
  vim.bo[buffers[name]].filetype = name == 'prompt' and 'agentls_prompt' or 'agentls'
end

---Opens the split without entering it.
---@return integer prompt_window
function M.open()
  if not window('transcript') then
    local width = math.min(options.get().chat_width, math.floor(vim.o.columns * 0.42))
    open_window('transcript', new_transcript_buffer, { split = 'right', win = -1, width = width }, {
      winbar = "%{%v:lua.require'agentls.chat'.title()%}",
      foldmethod = 'expr',
      foldexpr = "getline(v:lnum) =~# '^[│┆] '",
      foldtext = "v:lua.require'agentls.chat'.fold_text()",
      foldenable = true,
      foldlevel = 0,
      foldminlines = 0,
      fillchars = 'fold: ,eob: ',
      winhighlight = 'Folded:AgentlsDetail',
      smoothscroll = false, -- With it, Neovim can leave the last lines of another window out of view.
      breakindent = true,
      breakindentopt = 'list:2',
      scrolloff = 0,
    })
    vim.bo[buffers.transcript].formatlistpat = [[^\s*[-*▌→·»✓✗⚠≈☐◐☑] ]]
  end
  if not window('prompt') then
    local layout = { split = 'below', win = window('transcript'), height = PROMPT_HEIGHT }
    open_window('prompt', require('agentls.prompt').new_buffer, layout, {
      winbar = "%{%v:lua.require'agentls.prompt'.title()%}",
      winfixheight = true,
      fillchars = 'eob: ',
    })
  end
  draw()
  return assert(window('prompt'))
end

---Makes a session the current one, or with none, has the next message start one.
---@param session? agentls.Session
function M.show(session)
  sessions.current = session
  M.open()
  M.update_bars()
end

return M
