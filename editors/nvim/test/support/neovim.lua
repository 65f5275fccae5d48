-- Neovim as the editor under test: keys go in as typed, and its state is read over RPC.
local Editor = require('support.editor')
local suite = require('support.suite')

local Neovim = setmetatable({}, Editor)
Neovim.__index = Neovim

Neovim.plugin = Editor.installation .. '/editors/nvim'
Neovim.minimal = ("vim.opt.runtimepath:append(%q)\nvim.lsp.enable('agentls')\n"):format(Neovim.plugin)

function Neovim.new(files)
  return setmetatable(Editor.new(files), Neovim)
end

function Neovim:start(file, init)
  local socket = vim.fn.tempname()
  Editor.write(self.home .. '/.config/nvim/init.lua', init or Neovim.minimal)
  self:launch({ vim.env.AGENTLS_TEST_NVIM or vim.v.progpath, '-n', '--listen', socket, file })
  suite.becomes(function()
    local connected, channel = pcall(vim.fn.sockconnect, 'pipe', socket, { rpc = true })
    self.channel = channel
    return connected
  end, true)
  self:gives('vim.v.vim_did_enter', 1)
  return self
end

function Neovim.open(files, file, init)
  return Neovim.new(files):start(file, init)
end

function Neovim:type(keys)
  vim.rpcrequest(self.channel, 'nvim_input', keys)
end

function Neovim:command(argument)
  self:type(':Agentls ' .. argument .. '<CR>')
end

-- Gives nil while Neovim waits at a prompt, where it would not answer.
function Neovim:eval(expression)
  if not vim.rpcrequest(self.channel, 'nvim_get_mode').blocking then
    return vim.rpcrequest(self.channel, 'nvim_exec_lua', 'return ' .. expression, {})
  end
end

function Neovim:gives(expression, expected)
  suite.becomes(function()
    return self:eval(expression)
  end, expected)
end

function Neovim:has_status(expected)
  self:gives("require('agentls').status()", expected)
end

function Neovim:holds(content)
  self:gives("table.concat(vim.fn.getline(1, '$'), '\\n') .. '\\n'", content)
end

function Neovim:is_attached()
  self:gives("#vim.lsp.get_clients({ name = 'agentls', bufnr = 0 })", 1)
end

-- Picks an entry of Neovim's numbered menu.
function Neovim:pick(title)
  self:shows(': ' .. title)
  self:type(self:screen():match('(%d+): ' .. vim.pesc(title)) .. '<CR>')
end

return Neovim
