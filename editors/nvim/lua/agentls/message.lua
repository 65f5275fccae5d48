local text = require('agentls.text')

local M = {}

local group = vim.api.nvim_create_augroup('agentls.message', {})

---Shows news that the user did not just ask for. It waits for Normal mode and fits on one line,
---since a "Press ENTER" prompt would take a key. Newer news replaces it.
---@param message string
---@param is_warning? boolean
function M.mention(message, is_warning)
  vim.api.nvim_clear_autocmds({ group = group })
  if vim.api.nvim_get_mode().mode ~= 'n' then
    local again = vim.schedule_wrap(function()
      M.mention(message, is_warning)
    end)
    vim.api.nvim_create_autocmd('ModeChanged', { group = group, pattern = '*:n', once = true, callback = again })
    return
  end
  local line, room = 'agentls: ' .. text.line(message), math.max(vim.v.echospace, 20)
  if vim.fn.strdisplaywidth(line) > room then
    line = vim.fn.printf('%.' .. room - 1 .. 'S…', line)
  end
  vim.cmd.redraw()
  vim.notify(line, is_warning and vim.log.levels.WARN or vim.log.levels.INFO)
end

---Tells the user why their command did nothing: in full, unless they have begun to type since.
---@param message string
function M.warn(message)
  if vim.api.nvim_get_mode().mode ~= 'n' then
    return M.mention(message, true)
  end
  vim.notify('agentls: ' .. text.line(message), vim.log.levels.WARN)
end

return M
