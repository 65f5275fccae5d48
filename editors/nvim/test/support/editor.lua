-- A real editor in a terminal, with a project, a home and a scripted model of its own.
local Model = require('support.model')
local suite = require('support.suite')

local Editor = {}
Editor.__index = Editor

-- The folder with the bin/ and editors/ under test.
Editor.installation = vim.env.AGENTLS_TEST_INSTALLATION or vim.fn.getcwd()

function Editor.write(path, content)
  vim.fn.mkdir(vim.fs.dirname(path), 'p')
  local file = assert(io.open(path, 'wb'))
  file:write(content)
  file:close()
end

function Editor.new(files)
  local base = vim.fn.resolve(vim.fn.tempname())
  local self = setmetatable({ home = base .. '/home', root = base .. '/my projé', model = Model.new() }, Editor)
  vim.fn.mkdir(self.home, 'p')
  vim.system({ 'git', 'init', '--quiet', self.root }):wait()
  for name, content in pairs(files) do
    Editor.write(self.root .. '/' .. name, content)
  end
  self.env = {
    HOME = self.home,
    PATH = Editor.installation .. '/bin:' .. vim.env.PATH,
    LANG = 'C.UTF-8',
    AGENTLS_PROBE = '',
    AGENTLS_BASE_URL = self.model.url,
    AGENTLS_MODEL = 'scripted',
  }
  return self
end

function Editor:launch(command)
  local argv = { 'env', '-i', 'TERM=xterm-256color' }
  for name, value in pairs(self.env) do
    table.insert(argv, name .. '=' .. value)
  end
  vim.cmd.enew()
  local terminal = vim.api.nvim_get_current_buf()
  local job = vim.fn.jobstart(vim.list_extend(argv, command), { term = true, cwd = self.root })
  self.terminal, self.job = terminal, job
  suite.afterwards(function(failed)
    if failed and self.job == job then
      io.write(self:screen(), '\n')
    end
    vim.fn.jobstop(job)
    vim.fn.jobwait({ job })
    if not self.model.listener:is_closing() then
      self.model.listener:close()
    end
  end)
end

function Editor:screen()
  return table.concat(vim.api.nvim_buf_get_lines(self.terminal, 0, -1, false), '\n')
end

function Editor:shows(part)
  suite.comes_to_hold(function()
    return self:screen()
  end, part)
end

function Editor:hides(part)
  suite.becomes(function()
    return self:screen():find(part, 1, true)
  end, nil)
end

function Editor:disk(name)
  local found, text = pcall(vim.fn.readblob, self.root .. '/' .. name) -- A file is gone for a moment while it is saved.
  return found and text or nil
end

function Editor:saves(name, content)
  suite.becomes(function()
    return self:disk(name)
  end, content)
end

function Editor:model_hears(part)
  suite.comes_to_hold(function()
    return self.model:heard()
  end, part)
end

return Editor
