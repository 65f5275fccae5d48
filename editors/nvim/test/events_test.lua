-- Orders of events and replies that a real server gives only by chance. Here the test plays the server.
local Neovim = require('support.neovim')
local sample = require('support.sample')
local suite = require('support.suite')

local test, equal = suite.test, suite.equal

local Stage = {}
Stage.__index = Stage

-- Opens the chat on the session "s", and keeps the plugin's requests in _G.requests.
local function staged()
  local nvim = Neovim.open(sample.files, 'calc.lua')
  nvim:is_attached()
  nvim:eval([[(function()
    _G.requests, _G.warnings = {}, {}
    require('agentls.server').execute = function(name, argument, on_result, on_error)
      table.insert(requests, { name = name, argument = argument, result = on_result, error = on_error })
    end
    require('agentls.message').warn = function(text)
      table.insert(warnings, text)
    end
    require('agentls.chat').show(require('agentls.sessions').get('s'))
  end)()]])
  return setmetatable({ nvim = nvim }, Stage)
end

function Stage:run(code, ...)
  return vim.rpcrequest(self.nvim.channel, 'nvim_exec_lua', code, { ... })
end

function Stage:hear(...)
  for _, event in ipairs({ ... }) do
    event.session = 's'
    self:run("require('agentls.events').receive(...)", event)
  end
end

function Stage:status(fields, delta)
  local status = vim.tbl_extend('keep', fields, { session = 's', root = self.nvim.root, state = 'running' })
  return { kind = 'status', status = status, delta = delta }
end

function Stage:requests()
  return self:run('return vim.tbl_map(function(request) return request.name end, requests)')
end

-- Gives the oldest request its 'result' or its 'error'.
function Stage:reply(outcome, value)
  self:run('local outcome, value = ...; table.remove(requests, 1)[outcome](value)', outcome, value)
end

function Stage:lines()
  return self:run("return require('agentls.sessions').current.transcript.lines")
end

local function prompt(text)
  return { kind = 'prompt', text = text }
end

local function words(text)
  return { kind = 'text', text = text }
end

local function hunk(id, line)
  return { id = id, path = 'calc.lua', line = line, state = 'pending', kind = 'edit', old = 'x\n', new = id .. '\n' }
end

local function check(command)
  return { command = command, exit = 0, stale = false, sandbox = 'none' }
end

test('progress replaces the last with its id, and a notice nothing', function()
  local stage = staged()
  for _, step in ipairs({ { 'a', 'Starting' }, { 'b', 'Got 1' }, { 'a', 'Ready' }, { 'b', 'Got 2' } }) do
    stage:hear({ kind = 'progress', id = step[1], text = step[2] })
    stage.nvim:shows(step[2])
  end
  stage.nvim:hides('Starting')
  stage:hear({ kind = 'notice', text = 'Try 1' }, { kind = 'notice', text = 'Try 2' })
  equal(stage:lines(), { '· Ready', '· Got 2', '· Try 1', '· Try 2' })
end)

test('deltas bring hunks and checks with no request, until the user types', function()
  local stage = staged()
  stage:hear(stage:status({ checks = { check('one') } }))
  stage:hear(stage:status({}, { hunks = { hunk('h1', 2), hunk('h2', 6) }, kept_checks = 1, checks = { check('two') } }))
  stage:hear(stage:status({}, { hunks = { hunk('h3', 2) }, dropped = { 'h1' }, kept_checks = 2 }))
  stage:hear(stage:status({ verdict = 'stale' }, { kept_checks = 2 }))
  stage.nvim:has_status('agentls: running, 2 hunks, stale')
  equal(stage:lines(), { '· one: exit 0 (none)', '· two: exit 0 (none)' })
  equal(stage:requests(), {})

  stage:run("vim.api.nvim_buf_set_lines(0, 0, 0, false, { '' })")
  stage:hear(stage:status({}, { hunks = { hunk('h4', 9) }, kept_checks = 2 }))
  equal(stage:requests(), { 'status' })
end)

test('a delta with no status before it asks for one', function()
  local stage = staged()
  stage:hear(stage:status({}, { kept_checks = 1 }), stage:status({}, { kept_checks = 1, checks = { check('two') } }))
  equal(stage:requests(), { 'status' })
  stage:reply('result', stage:status({ checks = { check('one') } }).status)
  equal(stage:lines(), { '· one: exit 0 (none)', '· two: exit 0 (none)' })
end)

-- Ends a task that proposes one hunk, and answers the plugin's request for the hunk's place.
function Stage:verified(fields)
  local done = self:status(vim.tbl_extend('keep', fields, { state = 'done', diff = '+', hunks = { hunk('h1', 2) } }))
  self:hear(self:status({}), done)
  self:reply('result', done.status)
end

test('a pass that changes a test is a warning, and its evidence is text', function()
  local stage = staged()
  stage:verified({
    verdict = 'passed',
    checks = { vim.tbl_extend('keep', { role = 'suite' }, check('make test')) },
    evidence = {
      { kind = 'suite', level = 'pass', text = 'The tests pass.' },
      { kind = 'test_change', level = 'warning', text = 'It skips\n%{x}.' },
      { kind = 'later', level = 'later', text = 'News.' },
    },
  })
  equal(stage:lines(), {
    '· Done',
    '⚠ Verdict: passed, but it changes existing tests',
    '✓ The tests pass.',
    '⚠ It skips %{x}.',
    '· News.',
  })
  stage.nvim:has_status('agentls: 1 hunk, passed but changes tests')
end)

test('no_worse is neither a pass nor a failure, and problems are no diagnostics', function()
  local stage = staged()
  stage:verified({ verdict = 'no_worse' })
  equal(stage:lines()[2], '≈ Verdict: no_worse, since the same tests fail without the proposal')

  local problems = {}
  for line = 1, 6 do
    problems[line] = { path = 'calc.lua', line = line, message = 'undefined:\nsum', source = 'luals' }
  end
  stage:verified({ verdict = 'failed', problems = problems })
  equal(vim.list_slice(stage:lines(), 9), {
    '✗ calc.lua, proposed line 5: undefined: sum (luals)',
    '┆ calc.lua, proposed line 6: undefined: sum (luals)',
  })
  equal(stage:run('return vim.diagnostic.get()'), {})
end)

test('recheck needs a pending hunk and no task', function()
  local stage = staged()
  stage:run("vim.cmd('Agentls recheck')")
  stage:verified({ verdict = 'stale' })
  stage:run("vim.cmd('Agentls recheck')")
  suite.becomes(function()
    return stage:run('return requests[1] and { requests[1].argument.session, requests[1].argument.prompt }')
  end, { 's', '/recheck' })
  stage:hear(prompt('/recheck'))
  stage:run("vim.cmd('Agentls recheck')")
  equal(stage:run('return warnings'), { 'no hunk is pending', 'a task is running; wait for its verdict, or stop it' })
end)

test('an answer goes once, and only to the question that was shown', function()
  local stage = staged()
  local function asking(id)
    local question = { id = id, kind = 'approval', text = 'Run it?', options = { 'allow', 'deny' } }
    return stage:status({ state = 'waiting', question = question })
  end
  stage:hear(asking('q1'))
  stage:run("vim.ui.select = function(_, _, choose) _G.choose = choose end; vim.cmd('Agentls answer')")
  stage:run("vim.cmd('Agentls 1'); vim.cmd('Agentls 1')")
  equal(stage:run('return requests[1].argument'), { session = 's', question = 'q1', answer = 'allow' })
  stage:hear(asking('q2'))
  stage:run("choose('allow')")
  equal(stage:requests(), { 'answer' })
  equal(select(2, table.concat(stage:lines()):gsub('Run it', '')), 2)

  stage:reply('error', 'too late')
  stage:reply('result', asking('q2').status)
  stage:run("vim.cmd('Agentls 1')")
  stage:reply('error', 'too long')
  stage:reply('result', asking('q2').status)
  equal(stage:run('return warnings'), { 'too long' })
end)

test('a redraw after a rewind neither loses nor doubles what follows', function()
  local kept = { prompt('go'), words('One.') }
  for _, ahead in ipairs({ { prompt('go') }, { prompt('go'), words('Three, four.'), { kind = 'tool', text = 'grep' } } }) do
    local stage = staged()
    stage:hear(prompt('go'), words('One.'), prompt('go'), words('Two.'), prompt('/retry'))
    stage:hear({ kind = 'rewind', id = 't2' }, prompt('go'), words('Three, '))
    stage:reply('result', vim.list_extend(vim.list_slice(kept), ahead))
    stage:hear(words('four.'), { kind = 'tool', text = 'grep' })
    equal(stage:lines(), { '▌ go', '', 'One.', '', '▌ go', '', 'Three, four.', '', '→ grep' })
    stage.nvim:hides('Two.')
  end
end)

test('a prompt during a redraw makes it start over', function()
  local stage = staged()
  stage:hear(prompt('a'), prompt('b'), { kind = 'rewind', id = 't2' }, prompt('b'), prompt('c'))
  stage:reply('result', { prompt('a'), prompt('b') })
  stage:reply('result', { prompt('a'), prompt('b'), prompt('c') })
  equal(stage:lines(), { '▌ a', '', '▌ b', '', '▌ c' })
end)

test('a prompt that waited behind /retry or /rewind is shown once', function()
  local stage = staged()
  stage:hear(prompt('/retry'), prompt('c'), { kind = 'rewind', id = 't2' }, prompt('b'), words('One.'))
  stage:reply('result', { prompt('a'), prompt('b'), words('One.'), prompt('c') })
  equal(stage:lines(), { '▌ a', '', '▌ b', '', '▌ c', '', 'One.' })

  stage:hear(prompt('/rewind'), prompt('d'), { kind = 'rewind', id = 't1' }, words('Rewound.'))
  stage:hear(stage:status({ turns = { { id = 't7', prompt = 'd' } } }), words('Two.'))
  stage:reply('result', { words('Rewound.'), prompt('d'), words('Two.') })
  equal(stage:lines(), { 'Rewound.', '', '▌ d', '', 'Two.' })
end)
