-- :checkhealth agentls
local options = require('agentls.options')
local server = require('agentls.server')
local text = require('agentls.text')

local M = {}

local PATIENCE_MS = 30000

local function check_options()
  for name, value in pairs(vim.g.agentls or {}) do
    local default = options.defaults[name]
    if default == nil then
      vim.health.warn(('vim.g.agentls has no option "%s"'):format(name), 'See :help agentls-options')
    elseif type(value) ~= type(default) then
      vim.health.error(('vim.g.agentls.%s must be a %s'):format(name, type(default)))
    end
  end
end

---Asks the server, which alone knows the settings that the editor gives it.
local function check_models()
  local done = false
  server.execute('models', vim.empty_dict(), function(names)
    done = true
    vim.health.ok('The provider offers ' .. text.count(#(names or {}), 'model'))
  end, function(problem)
    done = true
    vim.health.warn(text.line(problem), 'Run `agentls doctor` in a terminal')
  end)
  if not vim.wait(PATIENCE_MS, function()
    return done
  end) then
    vim.health.error('The server does not answer', 'See :Agentls log')
  end
end

function M.check()
  vim.health.start('agentls')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('Neovim 0.11 or newer is needed')
  end
  check_options()
  local problem = server.missing()
  if problem then
    return vim.health.error(problem)
  end
  check_models()
  local client = server.client()
  if client then
    vim.health.ok(
      ('The server, version %s, sees %s'):format(
        client.server_info.version,
        text.count(vim.tbl_count(client.attached_buffers), 'buffer')
      )
    )
  end
end

return M
