-- What comes after an accept, and what runs beside a task.
local Model = require('support.model')
local Neovim = require('support.neovim')
local sample = require('support.sample')
local suite = require('support.suite')

local test, equal = suite.test, suite.equal

local HOOK = [[
#!/bin/sh
touch .git/begun
until [ -e .git/go ]; do sleep 0.05; done
grep -q ABC-1 "$1" || { printf 'No ticket.\nName one.\n'; exit 1; }
]]

local function git(nvim, ...)
  return vim.trim(vim.system({ 'git', '-C', nvim.root, ... }, { env = nvim.env }):wait().stdout)
end

local function chat_holds(nvim, part)
  suite.comes_to_hold(function()
    return nvim:eval("table.concat(vim.fn.getbufline('agentls://chat', 1, '$'), '\\n')")
  end, part)
end

test('offers an install after the accept, and runs it only on an answer', function()
  local files = { ['calc.lua'] = sample.text, ['.gitignore'] = 'node_modules\n', ['node_modules/old/a.js'] = '' }
  local nvim, install = Neovim.open(files, 'calc.lua'), { 'run_command', { command = 'mkdir node_modules/new' } }
  nvim.model:script({ calls = { install, Model.edit('calc.lua', 'a - b', 'a + b') } }, { text = 'Installed.' })
  nvim:command('install it')
  nvim:has_status('agentls: needs an answer')
  nvim:command('allow')
  nvim:has_status('agentls: 1 hunk, untested')
  nvim:type('Go-- mine<Esc>')
  nvim:command('accept all')
  nvim:has_status('agentls: 1 command to run')
  nvim:shows('agentls: :Agentls effects, for mkdir')
  nvim:command('effects')
  nvim:shows('save calc.lua first')
  nvim:type(':w<CR>')
  nvim:command('effects')
  nvim:has_status('agentls: needs an answer')
  nvim:command('run')
  nvim:shows('2: skip')
  equal(vim.uv.fs_stat(nvim.root .. '/node_modules/new'), nil)
  nvim:pick('run')
  chat_holds(nvim, 'Ran `mkdir node_modules/new`')
  nvim:has_status('')
  equal(vim.fn.isdirectory(nvim.root .. '/node_modules/new'), 1)
end)

test("commits the accepted hunks, and shows a hook's refusal whole", function()
  local nvim, propose = Neovim.new(sample.files), { 'run_command', { command = "git commit -am 'Mend the sums'" } }
  git(nvim, 'config', 'user.name', 'Ada')
  git(nvim, 'config', 'user.email', 'ada@example.com')
  git(nvim, 'add', '.')
  git(nvim, 'commit', '-m', 'Start')
  nvim:start(
    'calc.lua',
    Neovim.minimal .. "vim.lsp.config('agentls', { settings = { agentls = { allow = { 'git' } } } })"
  )
  nvim.model:script(sample.two_edits(), { calls = { propose } }, { text = 'Mended.' })
  nvim:command('mend it')
  chat_holds(nvim, '→ Proposed commit:\n→ Mend the sums')
  nvim:has_status('agentls: 2 hunks, untested')
  nvim:command('accept all')
  chat_holds(nvim, ':Agentls commit commits')
  local hook = nvim.root .. '/.git/hooks/commit-msg'
  Neovim.write(hook, HOOK)
  vim.fn.setfperm(hook, 'rwx------')
  nvim:command('commit')
  nvim:saves('.git/begun', '')
  nvim:command('sessions') -- The server answers while the hook runs.
  nvim:pick('mend it')
  Neovim.write(nvim.root .. '/.git/go', '')
  chat_holds(nvim, 'No ticket.\n✗ Name one.')
  nvim:command('commit Mend ABC-1')
  chat_holds(nvim, '· Committed')
  equal(git(nvim, 'log', '--format=%s'), 'Mend ABC-1\nStart')
  equal(git(nvim, 'status', '--short'), '')
  git(nvim, 'reset', 'HEAD~')
  nvim:command('commit Mend ABC-1 again')
  chat_holds(nvim, '"Mend ABC-1 again"')
end)

test('shows a background process, and stops it', function()
  local init = Neovim.minimal .. "vim.lsp.config('agentls', { settings = { agentls = { allow = { 'sleep' } } } })"
  local nvim = Neovim.open(sample.files, 'calc.lua', init)
  nvim.model:script({ calls = { { 'run_command', { command = 'sleep 600', background = true } } } }, { held = true })
  nvim:command('serve it')
  nvim:has_status('agentls: running, 1 in the background')
  nvim:command('processes')
  nvim:pick('sleep 600')
  chat_holds(nvim, 'sleep 600 no longer runs')
  nvim:has_status('agentls: running')
end)
