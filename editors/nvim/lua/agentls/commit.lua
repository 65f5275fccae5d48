-- Commits the accepted hunks.
local chat = require('agentls.chat')
local message = require('agentls.message')
local review = require('agentls.review')
local server = require('agentls.server')
local sessions = require('agentls.sessions')

local M = {}

---The current session if it has an accepted hunk, or else the one that the user last accepted from.
---@return agentls.Session?
local function session_to_commit()
  if sessions.current and vim.iter(sessions.current.status.hunks or {}):any(sessions.is_accepted) then
    return sessions.current
  end
  return sessions.all[review.accepted_from()]
end

---The server announces a success. A refusal may have many lines, so it goes to the chat.
---@param commit_message? string By default the proposed one, or else one that the model writes.
function M.run(commit_message)
  local session = session_to_commit()
  if not session then
    return message.warn('no hunk is accepted')
  end
  message.mention('committing…')
  server.execute('commit', { session = session.id, message = commit_message }, nil, function(problem)
    session.transcript:note('✗', problem)
    chat.show(session)
    message.mention(problem, true)
  end)
end

return M
