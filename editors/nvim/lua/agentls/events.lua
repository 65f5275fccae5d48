-- Takes what the server says to the views.
local Transcript = require('agentls.transcript')
local apply = require('agentls.apply')
local chat = require('agentls.chat')
local message = require('agentls.message')
local offers = require('agentls.offers')
local proposal = require('agentls.proposal')
local rewind = require('agentls.rewind')
local server = require('agentls.server')
local sessions = require('agentls.sessions')
local statuses = require('agentls.status')
local text = require('agentls.text')
local verdict = require('agentls.verdict')

local M = {}

local ERRANDS = { '/approvals', '/commit', '/effects' }

---@param session agentls.Session Its task has just ended.
local function mention_end(session)
  local status = session.status
  local hunks = #vim.tbl_filter(sessions.is_undecided, status.hunks or {})
  if status.state == 'failed' then
    message.mention(status.error or 'the task failed', true)
  elseif hunks > 0 and not session.on_errand then
    local ready = ('%s ready, %s'):format(text.count(hunks, 'hunk'), verdict.brief(status) or 'untested')
    message.mention(ready .. '; :Agentls next, or review', status.verdict == 'failed' or verdict.changes_tests(status))
  elseif not chat.is_open() then
    message.mention('done; :Agentls toggle shows the answer')
  end
end

---@param status agentls.Status
---@param delta? agentls.Delta What has changed, if that is known.
local function update(status, delta)
  local session = sessions.get(status.session)
  local old = session.status
  local is_new_question = status.question and status.question.id ~= (old.question and old.question.id)
  session.status, session.has_status = status, true
  session.transcript:report(old, status)
  local has_ended = sessions.is_active(old) and not sessions.is_active(status)
  if has_ended then
    session.transcript:conclude(status)
  end
  local has_new_effect = not sessions.is_active(status) and offers.write(session)
  if has_new_effect and not (has_ended and status.state == 'failed') then
    message.mention(':Agentls effects, for ' .. status.effects[1].command .. ', not yet run in your project', true)
  elseif has_ended then
    mention_end(session)
  elseif is_new_question and not chat.has_cursor() then
    message.mention('a question is waiting; :Agentls answer, or :Agentls NUMBER', true)
  end
  proposal.follow(session, delta)
  chat.update_bars()
  chat.draw_soon()
end

---@param session agentls.Session
local function show(session)
  sessions.prefer(session)
  chat.show(session)
  proposal.draw()
  proposal.refresh(session)
end

---Fetches a session that is at rest, and makes it the current one.
---@param id string
local function load(id)
  server.execute('transcript', { session = id }, function(past)
    sessions.get(id).transcript = Transcript.of(past)
    server.execute('status', { session = id }, function(status)
      update(status)
      show(sessions.get(id))
    end)
  end)
end

---Goes on in a fork. Its hunks take the place of those of the session that it comes from.
---@param parent agentls.Session
---@param id string
function M.enter_fork(parent, id)
  local fork = sessions.get(id)
  fork.family, fork.shelved = parent.family, true
  load(id)
end

---@param session agentls.Session
---@param prompt string
local function take_prompt(session, prompt)
  local is_errand = vim.list_contains(ERRANDS, prompt:lower():match('^%S*'))
  if sessions.is_active(session.status) then
    session.on_errand = session.on_errand and is_errand
  else
    session.on_errand = is_errand
    session.status.state = 'running' -- A task that fails at once sends no status before its last.
  end
end

---@param event agentls.Event
function M.receive(event)
  local session = sessions.get(event.session)
  if event.kind == 'prompt' then
    take_prompt(session, event.text or '')
  end
  if event.status then
    apply.save()
    rewind.follow(session, event)
    statuses.follow(session, event, update)
  elseif event.kind == 'fork' then
    M.enter_fork(session, event.id)
  else
    session.transcript:add(event)
    rewind.follow(session, event)
  end
  chat.draw_soon()
end

---Shows a message of the server: briefly now, and whole in the chat.
---@param content string
---@param is_warning boolean
function M.announce(content, is_warning)
  message.mention(content, is_warning)
  if sessions.current then
    sessions.current.transcript:note(is_warning and '✗' or '·', content)
    chat.draw_soon()
  end
end

---Makes a stored session the current one.
---@param id string
function M.resume(id)
  if sessions.all[id] then
    show(sessions.all[id])
  else
    load(id)
  end
end

---Asks a new server what became of the sessions of the one before it.
function M.catch_up()
  proposal.reset()
  for id, session in pairs(sessions.all) do
    session.deltas, session.rewind = nil, nil
    if session.status.root ~= '' then
      server.add_folder(assert(server.client()), session.status.root)
    end
    server.execute('status', { session = id }, function(status)
      if sessions.is_active(session.status) then
        session.transcript:conclude(status)
      end
      session.status, session.has_status = status, true
      proposal.refresh(session)
      chat.draw_soon()
    end, function()
      sessions.all[id] = nil -- The server ended before it had stored this one.
      sessions.current = sessions.current ~= session and sessions.current or nil
      chat.update_bars()
    end)
  end
end

return M
