-- Commands, such as an install, that the user's project still needs after an accept.
local ask = require('agentls.ask')
local message = require('agentls.message')
local place = require('agentls.place')
local sessions = require('agentls.sessions')

local M = {}

---@param session agentls.Session
---@return agentls.Hunk? hunk An accepted one in a buffer with unsaved changes.
local function unsaved_hunk(session)
  local buffers = place.buffers()
  return vim.iter(session.hunks):filter(sessions.is_accepted):find(function(hunk)
    return buffers[hunk.file] ~= nil and vim.bo[buffers[hunk.file]].modified
  end)
end

---Starts the task that asks about each command. The server would refuse unsaved text only after the user's answer.
---@param at agentls.Place
function M.run(at)
  local session = sessions.find(function(candidate)
    return candidate.status.effects
  end)
  if not session then
    return message.warn('no command waits to be run')
  end
  local unsaved = unsaved_hunk(session)
  if unsaved then
    return message.warn(('save %s first, so that the command sees it'):format(unsaved.path))
  end
  ask.send({ prompt = '/effects', place = at, session = session.id })
end

return M
