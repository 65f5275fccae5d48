-- The commands that a model keeps running in the background.
local message = require('agentls.message')
local server = require('agentls.server')
local sessions = require('agentls.sessions')
local text = require('agentls.text')

local M = {}

---@class agentls.ProcessChoice
---@field session string
---@field process agentls.Process

---Lists the processes of all sessions, and stops the one that the user picks.
function M.pick()
  ---@type agentls.ProcessChoice[]
  local choices = {}
  for id, session in vim.spairs(sessions.all) do
    for _, process in ipairs(session.status.processes or {}) do
      table.insert(choices, { session = id, process = process })
    end
  end
  if #choices == 0 then
    return message.warn('no process runs in the background')
  end
  ---@param choice agentls.ProcessChoice
  ---@return string
  local function describe(choice)
    return text.line(choice.process.command)
  end
  vim.ui.select(choices, { prompt = 'Stop a process', format_item = describe }, function(choice)
    if choice then
      server.execute('stop', { session = choice.session, process = choice.process.id })
    end
  end)
end

return M
