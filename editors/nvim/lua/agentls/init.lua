local M = {}

---A few words for a status line, such as "agentls: running, 2 hunks", or "" if there is nothing to tell.
---It holds no text from a model.
---@return string
function M.status()
  local summary = require('agentls.sessions').summary()
  return summary == '' and '' or 'agentls: ' .. summary
end

return M
