-- The sessions that this editor has started or resumed.
local Transcript = require('agentls.transcript')
local text = require('agentls.text')

local M = {}

---@class agentls.Session
---@field id string
---@field status agentls.Status From the last event. Replies can overtake events, so they do not set it.
---@field has_status? true The status is the server's, and no placeholder.
---@field deltas? agentls.Event[] Those that wait for a first whole status.
---@field answered? string The id of the last question that the user answered.
---@field on_errand? boolean Its last task had only slash commands that neither make nor check hunks.
---@field offered? agentls.Offered
---@field rewind? agentls.Rewind One that has yet to be drawn.
---@field family string The session that it comes from by forks, or else its own id.
---@field shelved? boolean Its hunks are not drawn, since another of its family has them too.
---@field ticks? table<string, integer> Those of the buffers when the last whole status came.
---@field hunks agentls.Hunk[] As they are drawn.
---@field verdict? string On those hunks, in a few words.
---@field transcript agentls.Transcript

---@type table<string, agentls.Session>
M.all = {}

---The one that the chat shows and that messages go to.
---@type agentls.Session?
M.current = nil

---@param id string
---@return agentls.Session
function M.get(id)
  if not M.all[id] then
    local status = { session = id, state = 'done', root = '' }
    M.all[id] = { id = id, family = id, status = status, hunks = {}, transcript = Transcript.new() }
  end
  return M.all[id]
end

---@param condition fun(session: agentls.Session): any
---@return agentls.Session? session The current one if it meets the condition, or else any that does.
function M.find(condition)
  return vim.iter(vim.list_extend({ M.current }, vim.tbl_values(M.all))):find(condition)
end

---Makes a session the one of its family whose hunks are drawn.
---@param session agentls.Session
function M.prefer(session)
  for _, other in pairs(M.all) do
    if other.family == session.family then
      other.shelved = other ~= session
    end
  end
end

---@param session agentls.Session
---@return agentls.Hunk[]
local function drawn_hunks(session)
  return session.shelved and {} or session.hunks
end

---@param status agentls.Status
---@return boolean
function M.is_active(status)
  return status.state == 'queued' or status.state == 'running' or status.state == 'waiting'
end

---@param hunk agentls.Hunk
---@return boolean
function M.is_undecided(hunk)
  return hunk.state == 'pending' or hunk.state == 'conflict'
end

---@param hunk agentls.Hunk
---@return boolean
function M.is_accepted(hunk)
  return hunk.state == 'accepted'
end

---The hunks of all sessions, by file and line.
---@return agentls.Hunk[]
function M.hunks()
  local hunks = {}
  for _, session in pairs(M.all) do
    vim.list_extend(hunks, drawn_hunks(session))
  end
  table.sort(hunks, function(a, b)
    if a.file ~= b.file then
      return a.file < b.file
    end
    return a.line < b.line or a.line == b.line and a.session .. a.id < b.session .. b.id
  end)
  return hunks
end

---@return agentls.Hunk[]
function M.undecided()
  return vim.tbl_filter(M.is_undecided, M.hunks())
end

---@param session agentls.Session
---@return boolean
function M.has_pending(session)
  return vim.iter(drawn_hunks(session)):any(function(hunk)
    return hunk.state == 'pending'
  end)
end

---Each verdict that a session with a pending hunk has, once.
---@return string[]
local function verdicts()
  local found = {}
  for _, session in pairs(M.all) do
    if session.verdict and M.has_pending(session) then
      found[session.verdict] = true
    end
  end
  local words = vim.tbl_keys(found)
  table.sort(words)
  return words
end

---What is going on and what awaits the user, in a few words.
---@return string
function M.summary()
  local states, counts = {}, { pending = 0, conflict = 0, accepted = 0, rejected = 0 }
  local processes, effects = 0, 0
  for _, session in pairs(M.all) do
    processes = processes + #(session.status.processes or {})
    effects = effects + (session.shelved and 0 or #(session.status.effects or {}))
    states[session.status.state] = session == M.current or M.is_active(session.status) or states[session.status.state]
    for _, hunk in ipairs(drawn_hunks(session)) do
      counts[hunk.state] = counts[hunk.state] + 1
    end
  end
  local parts = {
    states.waiting and 'needs an answer'
      or states.running and 'running'
      or states.queued and 'queued'
      or states.failed and 'failed'
      or nil,
  }
  parts[#parts + 1] = processes > 0 and processes .. ' in the background' or nil
  parts[#parts + 1] = effects > 0 and text.count(effects, 'command') .. ' to run' or nil
  parts[#parts + 1] = counts.pending > 0 and text.count(counts.pending, 'hunk') or nil
  parts[#parts + 1] = counts.conflict > 0 and text.count(counts.conflict, 'conflict') or nil
  return table.concat(vim.list_extend(parts, verdicts()), ', ')
end

return M
