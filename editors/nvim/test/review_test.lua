local Model = require('support.model')
local Neovim = require('support.neovim')
local sample = require('support.sample')
local suite = require('support.suite')

local test, equal = suite.test, suite.equal

local function propose(nvim, reply, status)
  nvim.model:script(reply or sample.two_edits(), { text = 'Changed.' })
  nvim:command('fix both functions')
  nvim:has_status(status or 'agentls: 2 hunks, untested')
  return nvim
end

local function proposed(init)
  return propose(Neovim.open(sample.files, 'calc.lua', init))
end

test('accepts one hunk of two while the user types', function()
  local nvim, edits = Neovim.open(sample.files, 'calc.lua'), sample.two_edits()
  edits.held = true
  nvim.model:script(edits, { text = 'Both are fixed.' })
  nvim:command('fix both functions')
  nvim:model_hears('fix both functions')
  nvim:type('ggO-- one')
  edits.held = false
  nvim:shows('Both are fixed.')
  nvim:shows('return n / 2')
  nvim:type('<CR><C-u>-- two')
  nvim:holds('-- one\n-- two\n' .. sample.text)
  equal(nvim:eval('vim.fn.mode()'), 'i')
  nvim:type('<Esc>4G:Agentls accept<CR>ggA and more')
  nvim:holds('-- one and more\n-- two\n' .. sample.with('a - b', 'a + b'))
  nvim:has_status('agentls: 1 hunk, untested')
  equal(nvim:disk('calc.lua'), sample.text)
end)

test('hunks follow typing, and conflict when their lines change', function()
  local nvim = proposed()
  nvim:type('3O<C-u>-- note<Esc>gg:Agentls previous<CR>')
  nvim:gives("vim.fn.line('.')", 9)
  assert(nvim:eval("vim.fn.getline('.')"):find('n / 3'))
  nvim:type('A + 1<Esc>')
  nvim:has_status('agentls: 1 hunk, 1 conflict, untested')
  nvim:shows('In conflict')
  nvim:type('u')
  nvim:has_status('agentls: 2 hunks, untested')
end)

test('refuses an edit that typing has overtaken, and takes the next try', function()
  local nvim = proposed()
  nvim:eval([[(function()
    local handlers = vim.lsp.get_clients()[1].handlers
    local apply = handlers['workspace/applyEdit']
    handlers['workspace/applyEdit'] = function(...)
      handlers['workspace/applyEdit'] = apply
      vim.api.nvim_buf_set_lines(1, 0, 0, false, { '-- typed' })
      return apply(...)
    end
  end)()]])
  nvim:command('accept all')
  nvim:holds('-- typed\n' .. sample.with('n / 3', 'n / 2', sample.with('a - b', 'a + b')))
  nvim:has_status('')
  equal(nvim:disk('calc.lua'), sample.text)
end)

test('does not bring back a file that has left the disk, also after a restart', function()
  local nvim = proposed()
  assert(os.remove(nvim.root .. '/calc.lua'))
  nvim:command('accept all')
  nvim:has_status('agentls: 2 conflicts')
  nvim:command('restart')
  nvim:has_status('agentls: 2 hunks, untested')
  nvim:command('accept all')
  nvim:shows('its file is gone')
  nvim:holds(sample.text)
  equal(nvim:disk('calc.lua'), nil)
end)

test('shows the verdict, and ticks no ordinary command', function()
  local settings = "vim.lsp.config('agentls', { init_options = { allow = { 'ls' }, check = %q } })\n"
  local nvim, reply = Neovim.open(sample.files, 'calc.lua', settings:format('') .. Neovim.minimal), sample.two_edits()
  table.insert(reply.calls, { 'run_command', { command = 'ls' } })
  propose(nvim, reply)
  nvim:shows('· ls: exit 0')
  nvim:shows('· Verdict: untested')

  nvim = Neovim.open(sample.files, 'calc.lua', settings:format('true') .. Neovim.minimal)
  propose(nvim, nil, 'agentls: 2 hunks, passed')
  nvim:shows('✓ Verdict: passed')
  nvim:type('Go-- more<Esc>')
  nvim:has_status('agentls: 2 hunks, stale')
  nvim:shows('· Verdict: stale')
  nvim:type('<C-w>b<C-w>kr')
  nvim:has_status('agentls: 2 hunks, passed')
  nvim:shows('✓ The check `true` passed')
end)

test('saves a clean file on accept and on undo, and rejects', function()
  local nvim = proposed()
  nvim:type(':Agentls next<CR>:Agentls accept<CR>')
  nvim:saves('calc.lua', sample.with('a - b', 'a + b'))
  nvim:command('undo')
  nvim:saves('calc.lua', sample.text)
  nvim:has_status('agentls: 2 hunks, untested')
  nvim:command('reject file')
  nvim:has_status('')
  nvim:hides('n / 2')
  nvim:holds(sample.text)
end)

test('leaves saving to the user if told to', function()
  local nvim = proposed(Neovim.minimal .. 'vim.g.agentls = { save_on_accept = false }')
  nvim:type(':5,7Agentls accept<CR>')
  nvim:has_status('agentls: 1 hunk, untested')
  nvim:holds(sample.with('n / 3', 'n / 2'))
  equal(nvim:disk('calc.lua'), sample.text)
end)

test('creates, moves, deletes and edits files that are not open', function()
  local nvim =
    Neovim.open({ ['gone.txt'] = 'x\n', ['old.txt'] = 'y\n', NOTES = '\239\187\191é😀 one\r\ntwo\r\n' }, 'gone.txt')
  local calls = {
    { 'write_file', { path = 'new dir/ä %.txt', content = 'made\n' } },
    { 'move_file', { path = 'old.txt', to = 'moved.txt' } },
    { 'delete_file', { path = 'gone.txt' } },
    Model.edit('NOTES', 'one', 'uno'),
  }
  propose(nvim, { calls = calls }, 'agentls: 4 hunks, untested')
  nvim:shows('Deletes this file')
  nvim:command('accept all')
  nvim:saves('new dir/ä %.txt', 'made\n')
  nvim:saves('NOTES', '\239\187\191é😀 uno\r\ntwo\r\n')
  nvim:has_status('')
  equal({ nvim:disk('moved.txt'), nvim:disk('old.txt'), nvim:disk('gone.txt') }, { 'y\n' })
  equal(nvim:eval("vim.fn.winnr('$')"), 3)
end)

test('shows a new file, long lines whole, before it exists', function()
  local nvim, content = Neovim.open(sample.files, 'calc.lua'), ('word '):rep(40) .. 'END.\n'
  propose(
    nvim,
    { calls = { { 'write_file', { path = 'sub/new.txt', content = content } } } },
    'agentls: 1 hunk, untested'
  )
  nvim:command('next')
  nvim:shows('New file')
  nvim:shows('D.')
  equal(nvim:disk('sub/new.txt'), nil)
  nvim:command('accept')
  nvim:saves('sub/new.txt', content)
end)

test('shows lines that go above the first', function()
  local nvim = Neovim.open(sample.files, 'calc.lua')
  propose(
    nvim,
    { calls = { Model.edit('calc.lua', 'local function add', '-- Sums.\nlocal function add') } },
    'agentls: 1 hunk, untested'
  )
  nvim:shows('-- Sums.')
  nvim:command('accept')
  nvim:saves('calc.lua', '-- Sums.\n' .. sample.text)
end)

test('reviews from the quickfix list', function()
  local nvim = proposed()
  nvim:command('review')
  nvim:shows('+1 -1  return n / 2')
  nvim:type(':Agentls reject<CR>')
  nvim:shows('(rejected)')
  nvim:type(']q')
  nvim:gives("vim.fn.line('.')", 6)
  nvim:type(':copen<CR>:Agentls accept<CR>')
  nvim:shows('(accepted)')
  nvim:saves('calc.lua', sample.with('n / 3', 'n / 2'))
end)

test('sends a comment with its hunk, and returns to the code', function()
  local nvim = proposed()
  nvim.model:script({ calls = { Model.edit('calc.lua', 'n / 2', 'n * 0.5') } }, { text = 'Revised.' })
  nvim:type('6G:Agentls comment<CR>multiply instead<CR>')
  nvim:model_hears('multiply instead\n\nThis is about your change to calc.lua:\n-  return n / 3\n+  return n / 2')
  nvim:shows('n * 0.5')
  equal(nvim:eval("{ vim.fn.mode(), vim.fn.expand('%') }"), { 'n', 'calc.lua' })
end)

test('lets the user edit a hunk of a CRLF file before accepting it', function()
  local crlf = sample.text:gsub('\n', '\r\n')
  local nvim = propose(Neovim.open({ ['calc.lua'] = crlf }, 'calc.lua'))
  nvim:type('6G:Agentls edit<CR>')
  nvim:holds('  return n / 2\n')
  nvim:type('A.0<Esc>:wq<CR>')
  nvim:shows('n / 2.0')
  nvim:gives("require('agentls.sessions').undecided()[2].new", '  return n / 2.0\n')
  nvim:holds(sample.text)
  nvim:command('accept')
  nvim:saves('calc.lua', sample.with('n / 3', 'n / 2.0', crlf))
end)

test('keeps a hunk pending in a buffer that cannot be changed', function()
  local nvim = proposed()
  nvim:type(':set nomodifiable<CR>:Agentls accept all<CR>')
  nvim:shows("the editor refused the change: 'modifiable'")
  nvim:has_status('agentls: 2 hunks, untested')
end)
