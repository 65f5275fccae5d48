-- Draws a conversation anew after a rewind.
--
-- The server's transcript lacks the reply that is streaming, and may be ahead of the events or behind them. So it
-- is used only up to a seam that both have: the next prompt, or else the task's end. Events give the rest.
local Transcript = require('agentls.transcript')
local chat = require('agentls.chat')
local prompt = require('agentls.prompt')
local server = require('agentls.server')
local sessions = require('agentls.sessions')

local M = {}

---@class agentls.Rewind
---@field draft? string The prompt to offer again, unless another follows at once.
---@field seam? agentls.Seam

---@class agentls.Seam
---@field prompt? string The one that it comes after, unless it is the task's end.
---@field later integer How many prompts have come as events since.

---The part of a transcript before a seam, and the prompts that were already waiting there.
---@param past agentls.Event[]
---@param seam agentls.Seam
---@return agentls.Event[]
local function before(past, seam)
  local count, later = #past, seam.later
  while later > 0 and count > 0 do
    later = later - (past[count].kind == 'prompt' and 1 or 0)
    count = count - 1
  end
  local waiting = {}
  for i = count, 1, -1 do
    if past[i].kind == 'prompt' and past[i].text == seam.prompt then
      return vim.list_extend(vim.list_slice(past, 1, i), waiting)
    elseif past[i].kind == 'prompt' then
      table.insert(waiting, 1, past[i])
    end
  end
  return vim.list_slice(past, 1, count)
end

---@param session agentls.Session
---@param seam agentls.Seam
local function fetch_past(session, seam)
  session.rewind.seam = seam
  server.execute('transcript', { session = session.id }, function(past)
    if session.rewind and session.rewind.seam == seam then -- Otherwise a later request takes over.
      session.rewind = nil
      session.transcript:prepend(Transcript.of(before(past, seam)))
      chat.draw_soon()
    end
  end)
end

---@param session agentls.Session
---@param id? string
---@return agentls.Turn?
local function find_turn(session, id)
  return vim.iter(session.status.turns or {}):find(function(turn)
    return turn.id == id
  end)
end

---The seam that an event marks, if any. A prompt that waited behind the rewind shows only as a new turn.
---@param session agentls.Session
---@param event agentls.Event
---@return agentls.Seam?
local function seam_at(session, event)
  if event.kind == 'prompt' then
    return { prompt = event.text, later = 0 }
  elseif event.status and not sessions.is_active(event.status) then
    return { later = 0 }
  end
  local turns = event.status and event.status.turns or {}
  local last = turns[#turns]
  return last and not find_turn(session, last.id) and { prompt = last.prompt, later = 0 } or nil
end

---Takes each event of a session: a status before it is drawn, and any other afterwards.
---@param session agentls.Session
---@param event agentls.Event
function M.follow(session, event)
  local rewind = session.rewind
  if event.kind == 'rewind' then -- The subcommands, which run at rest, fill the prompt themselves.
    local turn = sessions.is_active(session.status) and find_turn(session, event.id)
    session.rewind = { draft = turn and turn.prompt or nil }
  elseif rewind and rewind.seam then
    if event.kind == 'prompt' then
      fetch_past(session, { prompt = rewind.seam.prompt, later = rewind.seam.later + 1 })
    end
  elseif rewind then
    local seam = seam_at(session, event)
    if not seam then
      return
    end
    session.transcript, session.offered = Transcript.new(), nil
    fetch_past(session, seam)
    if rewind.draft and not seam.prompt and session == sessions.current then
      prompt.offer(rewind.draft)
    end
  end
end

return M
