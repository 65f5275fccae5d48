-- Keeps the drawn hunks in step with the server. While the user types, the marks move with the text;
-- in a pause, the server says where the hunks are and which are in conflict.
local chat = require('agentls.chat')
local marks = require('agentls.marks')
local place = require('agentls.place')
local quickfix = require('agentls.quickfix')
local server = require('agentls.server')
local sessions = require('agentls.sessions')
local verdict = require('agentls.verdict')

local M = {}

local PAUSE_MS = 300
local RETRY_MS = 30

local group = vim.api.nvim_create_augroup('agentls.proposal', {})
local pause = assert(vim.uv.new_timer())

---@type table<string, 'asked'|'outdated'> Sessions whose status is on its way.
local requests = {}

---@return table<string, integer>
local function ticks()
  return vim.tbl_map(vim.api.nvim_buf_get_changedtick, place.buffers())
end

function M.draw()
  marks.draw(sessions.undecided())
  quickfix.update()
  chat.update_bars()
end

---@param session agentls.Session
---@param status agentls.Status
---@param before table<string, integer> The ticks that the status is for.
---@return boolean taken False if the user has typed since, so that its line numbers may be wrong.
local function take(session, status, before)
  local hunks, now = status.hunks or {}, ticks()
  for _, hunk in ipairs(hunks) do
    hunk.session, hunk.file = session.id, vim.fs.joinpath(status.root, hunk.path)
    if sessions.is_undecided(hunk) and now[hunk.file] ~= before[hunk.file] then
      return false
    end
  end
  session.hunks, session.verdict = hunks, verdict.brief(status)
  if not sessions.is_active(status) and not sessions.is_active(session.status) then
    session.transcript:follow_verdict(status)
    chat.draw_soon()
  end
  M.draw()
  return true
end

---Fetches a session's hunks for the present text, and draws them.
---@param session agentls.Session
function M.refresh(session)
  local id = session.id
  if not server.client() or #session.hunks == 0 and not session.status.hunks then
    return
  elseif requests[id] then
    requests[id] = 'outdated'
    return
  end
  requests[id] = 'asked'
  local before = ticks()
  server.execute('status', { session = id }, function(status)
    local again = not take(session, status, before) or requests[id] == 'outdated'
    requests[id] = nil
    if again then
      vim.defer_fn(function()
        M.refresh(session)
      end, RETRY_MS)
    end
  end, function()
    requests[id] = nil
  end)
end

---Draws the hunks of a session's new status. An event does not say which text its lines are for, so those of a
---delta are used only in files that the user has not changed during the task. Otherwise they are fetched.
---@param session agentls.Session
---@param delta? agentls.Delta
function M.follow(session, delta)
  if not delta then
    session.ticks = ticks()
    M.refresh(session)
  elseif not delta.hunks and not delta.dropped then
    session.verdict = verdict.brief(session.status)
  elseif requests[session.id] or not take(session, session.status, session.ticks or {}) then
    M.refresh(session)
  end
end

---Forgets the requests that a server which has ended will never answer.
function M.reset()
  requests = {}
end

local refresh_undecided = vim.schedule_wrap(function()
  for _, session in pairs(sessions.all) do
    if not session.shelved and vim.iter(session.hunks):any(sessions.is_undecided) then
      M.refresh(session)
    end
  end
end)

vim.api.nvim_create_autocmd({ 'TextChanged', 'TextChangedI', 'BufReadPost', 'BufUnload', 'FocusGained' }, {
  group = group,
  callback = function(event)
    if vim.bo[event.buf].buftype == '' then
      pause:start(PAUSE_MS, 0, refresh_undecided)
    end
  end,
})
vim.api.nvim_create_autocmd({ 'BufWinEnter', 'WinResized' }, { group = group, callback = marks.fit })

return M
