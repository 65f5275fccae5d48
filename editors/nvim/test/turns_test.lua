local Model = require('support.model')
local Neovim = require('support.neovim')
local sample = require('support.sample')
local suite = require('support.suite')

local test, equal = suite.test, suite.equal

local DRAFT = "vim.fn.getbufline(vim.fn.bufnr('agentls://prompt'), 1, '$')"
local CHAT = "table.concat(vim.fn.getbufline(vim.fn.bufnr('agentls://chat'), 1, '$'), '\\n')"

-- A session of two turns, each with a hunk.
local function after_two_turns()
  local nvim = Neovim.open(sample.files, 'calc.lua')
  nvim.model:script({ calls = { Model.edit('calc.lua', 'a - b', 'a + b') } }, { text = 'It adds.' })
  nvim.model:script({ calls = { Model.edit('calc.lua', 'n / 3', 'n / 2') } }, { text = 'It halves.' })
  nvim:command('fix add')
  nvim:has_status('agentls: 1 hunk, untested')
  nvim:command('fix half')
  nvim:has_status('agentls: 2 hunks, untested')
  nvim:shows('It halves.')
  return nvim
end

-- Waits until the chat holds each text so many times.
local function counts(nvim, expected)
  suite.becomes(function()
    local chat, found = nvim:eval(CHAT) or '', {}
    for part in pairs(expected) do
      found[part] = select(2, chat:gsub(vim.pesc(part), ''))
    end
    return found
  end, expected)
end

test('rewinds to a picked turn, and offers its prompt', function()
  local nvim = after_two_turns()
  nvim:command('rewind')
  nvim:pick('fix half')
  nvim:has_status('agentls: 1 hunk, untested')
  nvim:hides('It halves.')
  nvim:shows('It adds.')
  nvim:gives(DRAFT, { 'fix half' })
end)

test('a typed /rewind offers the prompt, but keeps a draft', function()
  local nvim = after_two_turns()
  nvim:command('/rewind')
  nvim:gives(DRAFT, { 'fix half' })
  nvim:has_status('agentls: 1 hunk, untested')
  nvim:command('/rewind')
  nvim:has_status('')
  nvim:hides('It adds.')
  nvim:gives(DRAFT, { 'fix half' })
end)

test('retries the last turn, and an earlier one', function()
  local nvim = after_two_turns()
  nvim.model:script({ text = 'Still thinking', stalls = true }, { text = 'From the top.' })
  nvim:command('retry')
  nvim:pick('fix half')
  counts(nvim, { ['It adds.'] = 1, ['▌ fix half'] = 1, ['Still thinking'] = 1, ['It halves.'] = 0 })
  nvim:command('stop')
  nvim:shows('Stopped')

  nvim:command('retry')
  nvim:pick('fix add')
  counts(nvim, { ['▌ fix add'] = 1, ['From the top.'] = 1, ['It adds.'] = 0, ['fix half'] = 0 })
  equal(nvim:eval(DRAFT), { '' })
end)

test('a fork takes the place of its session, whose hunks come back with it', function()
  local nvim = after_two_turns()
  local id = "require('agentls.sessions').current.id"
  local first = nvim:eval(id)
  nvim:command('fork')
  nvim:pick('fix half')
  nvim:has_status('agentls: 1 hunk, untested')
  nvim:hides('It halves.')
  nvim:gives(DRAFT, { 'fix half' })

  nvim:eval(("require('agentls.events').resume(%q)"):format(first))
  nvim:has_status('agentls: 2 hunks, untested')
  nvim:command('/fork')
  nvim:gives(('%s ~= %q'):format(id, first), true)
  nvim:shows('It halves.')
  nvim:has_status('agentls: 2 hunks, untested')
  nvim:command('accept all')
  nvim:holds(sample.with('n / 3', 'n / 2', sample.with('a - b', 'a + b')))
  nvim:has_status('')
end)

test('hunks show while a task runs, and a denial has a reason', function()
  local nvim = Neovim.open(sample.files, 'calc.lua')
  nvim.model:script(sample.two_edits(), { calls = { { 'run_command', { command = 'echo ran-it' } } } })
  nvim:command('fix both')
  nvim:has_status('agentls: needs an answer, 2 hunks, untested')
  nvim:command('deny use the makefile')
  nvim:model_hears('use the makefile')
  equal(
    nvim:eval("vim.fn.getcompletion('Agentls /re', 'cmdline')"),
    { '/recheck', '/redo', '/remember', '/retry', '/review', '/rewind' }
  )
end)
