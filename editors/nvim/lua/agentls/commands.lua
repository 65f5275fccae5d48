-- :Agentls. Its argument is one of the commands below, or else a message.
local actions = require('agentls.actions')
local ask = require('agentls.ask')
local chat = require('agentls.chat')
local commit = require('agentls.commit')
local effects = require('agentls.effects')
local events = require('agentls.events')
local mentions = require('agentls.mentions')
local message = require('agentls.message')
local place = require('agentls.place')
local processes = require('agentls.processes')
local prompt = require('agentls.prompt')
local review = require('agentls.review')
local revise = require('agentls.revise')
local scratch = require('agentls.scratch')
local server = require('agentls.server')
local sessions = require('agentls.sessions')
local text = require('agentls.text')
local turns = require('agentls.turns')

local M = {}

local LOG_BYTES = 1e6
local SLASH_COMMANDS = {
  '/approvals',
  '/commit',
  '/compact',
  '/effects',
  '/fork',
  '/help',
  '/mode',
  '/model',
  '/proceed',
  '/recheck',
  '/redo',
  '/remember',
  '/retry',
  '/review',
  '/rewind',
  '/turns',
}

---@type table<string, fun(at: agentls.Place, call: vim.api.keyset.create_user_command.command_args)>
local commands = {
  review = review.list,
  undo = review.undo,
  restart = server.restart,
  rewind = turns.rewind,
  fork = turns.fork,
  retry = turns.retry,
  effects = effects.run,
  processes = processes.pick,
}

function commands.ask(at)
  prompt.open_at(at)
end

function commands.plan(at)
  prompt.open_at(at, 'plan')
end

function commands.proceed(at)
  ask.send({ prompt = '/proceed', place = at })
end

for name, title in pairs({ explain = 'Explain', tests = 'Write tests', document = 'Document' }) do
  commands[name] = function(at)
    actions.run(title, at)
  end
end

function commands.fix(at)
  actions.run('Fix', at, 'no diagnostic is here; :%Agentls fix takes those of the whole file')
end

function commands.run(at, call)
  local question = sessions.current and sessions.current.status.question
  if question and vim.list_contains(question.options or {}, 'run') then
    return commands.answer(at, call) -- It may mean that option, but a key that runs a comment must approve nothing.
  end
  actions.run('Run this comment', at, 'no comment here starts or ends with AI! or AI?')
end

for _, verb in ipairs({ 'accept', 'reject' }) do
  commands[verb] = function(_, call)
    review.decide(verb, review.on_lines(call.line1, call.line2))
  end
  commands[verb .. ' file'] = function()
    review.decide(verb, review.in_file())
  end
  commands[verb .. ' all'] = function()
    review.decide(verb, review.all())
  end
end

function commands.next()
  review.jump(1)
end

function commands.previous()
  review.jump(-1)
end

function commands.comment(_, call)
  review.comment(review.on_lines(call.line1, call.line2)[1])
end

function commands.edit(_, call)
  revise.open(review.on_lines(call.line1, call.line2)[1])
end

function commands.commit()
  commit.run()
end

function commands.toggle()
  (chat.is_open() and chat.close or chat.open)()
end

function commands.new(at)
  chat.show(nil)
  prompt.open_at(at)
end

function commands.stop()
  local session = sessions.find(function(candidate)
    return sessions.is_active(candidate.status)
  end)
  if not session then
    return message.warn('no task is running')
  end
  server.execute('cancel', { session = session.id })
end

function commands.recheck(at)
  local session = sessions.find(sessions.has_pending)
  if not session then
    return message.warn('no hunk is pending')
  elseif sessions.is_active(session.status) then
    return message.warn('a task is running; wait for its verdict, or stop it')
  end
  ask.send({ prompt = '/recheck', place = at, session = session.id })
end

function commands.answer(at)
  local session = sessions.find(function(candidate)
    return candidate.status.question
  end)
  local question = session and session.status.question
  if not session or not question then
    return message.warn('no question is waiting')
  end
  chat.show(session)
  if question.kind == 'question' then
    return prompt.open({ title = 'Answer', place = at })
  end
  vim.ui.select(question.options, { prompt = text.line(question.text) }, function(option)
    if option then
      ask.answer(session, { question = question.id, answer = option })
    end
  end)
end

---Shows a menu that had to wait for the server, unless the user has begun to type since.
---@param items any[]
---@param title string
---@param describe fun(item: any): string
---@param use fun(item: any)
local function pick(items, title, describe, use)
  if vim.fn.mode() ~= 'n' then
    return message.mention('the menu came while you were typing; ask for it again')
  end
  vim.ui.select(items, { prompt = title, format_item = describe }, function(item)
    if item then
      use(item)
    end
  end)
end

function commands.sessions(at)
  server.within(at.buf, function()
    server.execute('sessions', vim.empty_dict(), function(statuses)
      if #statuses == 0 then
        return message.warn('this project has no sessions yet')
      end
      ---@param status agentls.Status
      ---@return string
      local function describe(status)
        local hunks = #vim.tbl_filter(sessions.is_undecided, status.hunks or {})
        return ('%s (%s%s)'):format(
          text.line(status.title or ''),
          status.state,
          hunks > 0 and ', ' .. text.count(hunks, 'hunk') or ''
        )
      end
      pick(statuses, 'Resume a session', describe, function(status)
        events.resume(status.session)
      end)
    end)
  end)
end

function commands.model(at)
  server.within(at.buf, function(_, root)
    server.execute('models', { uri = vim.uri_from_fname(root) }, function(names)
      pick(names or {}, 'Use a model', text.line, function(name)
        ask.send({ prompt = '/model ' .. name, place = at })
      end)
    end)
  end)
end

function commands.trust(at)
  server.within(at.buf, function(_, root)
    server.execute('trust', { uri = vim.uri_from_fname(root) }, function()
      message.mention('trusted the settings of ' .. root)
    end)
  end)
end

---@param name string
---@param content string
local function view(name, content)
  local buf = scratch.new(name)
  vim.api.nvim_buf_set_lines(buf, 0, -1, false, text.lines(content))
  vim.bo[buf].bufhidden = 'wipe'
  vim.cmd('tab sbuffer ' .. buf)
end

function commands.trace()
  local session = sessions.current
  if not session then
    return message.warn('no session is open; pick one with :Agentls sessions')
  end
  local result = vim.system({ server.program() or 'agentls', 'trace', session.id, '-C', session.status.root }):wait()
  if result.code ~= 0 then
    return message.warn(result.stderr)
  end
  view('trace', result.stdout)
end

function commands.log()
  local file = vim.lsp.log.get_filename()
  view('log', vim.uv.fs_stat(file) and vim.fn.readblob(file, -LOG_BYTES) or '')
  vim.cmd('$')
end

---@param call vim.api.keyset.create_user_command.command_args
function M.run(call)
  local typed, at = vim.trim(call.args), place.of_command(call)
  local command = commands[typed == '' and 'ask' or typed:lower():gsub('%s+', ' ')]
  if command then
    command(at, call)
  elseif typed:lower():find('^commit%s') then
    commit.run(typed:match('%s+(.*)'))
  else
    ask.say({ prompt = typed, place = at, mode = typed:lower():match('^(plan)%s') })
  end
end

---@param word string The one that is being completed.
---@param line string The command line up to the cursor.
---@return string[]
function M.complete(word, line)
  if vim.startswith(word, '@') then
    return mentions.await(word:sub(2))
  end
  local question = sessions.current and sessions.current.status.question
  local names = vim.list_extend(vim.fn.sort(vim.tbl_keys(commands)), SLASH_COMMANDS)
  if question and question.kind == 'approval' then
    names = vim.list_extend(vim.list_slice(question.options), names)
  end
  local typed = line:match('Ag%a*%s+(.*)') or ''
  return vim
    .iter(names)
    :map(function(name)
      return vim.startswith(name, typed) and name:sub(#typed - #word + 1) or nil
    end)
    :totable()
end

return M
