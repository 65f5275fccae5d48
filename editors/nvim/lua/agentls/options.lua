-- The plugin's options, which are read from vim.g.agentls at each use.
local M = {}

---@class agentls.Options
M.defaults = {
  save_on_accept = true,
  run_comments_on_save = false,
  chat_width = 60,
}

---@return agentls.Options
function M.get()
  return vim.tbl_extend('force', M.defaults, vim.g.agentls or {})
end

return M
