-- What is left to do with a proposal, each written in the chat once: its effects, and a commit.
local sessions = require('agentls.sessions')
local text = require('agentls.text')

local M = {}

---What a session's last status at rest had. One of a running task has no effects, which must not make them new again.
---@class agentls.Offered
---@field effects table<string, true> By command.
---@field message? string Of the proposed commit.
---@field accepted integer How many hunks there were to commit, once all were decided.

---@param hunk agentls.Hunk
---@return boolean
local function awaits_commit(hunk)
  return sessions.is_accepted(hunk) and not hunk.committed
end

---@param status agentls.Status
---@return agentls.Offered
local function offers_of(status)
  local hunks, effects = status.hunks or {}, {}
  for _, effect in ipairs(status.effects or {}) do
    effects[effect.command] = true
  end
  local accepted = vim.iter(hunks):any(sessions.is_undecided) and 0 or #vim.tbl_filter(awaits_commit, hunks)
  return { effects = effects, message = status.commit and status.commit.message, accepted = accepted }
end

---Writes the offers that are new in the status of a session at rest.
---@param session agentls.Session
---@return boolean has_new_effect
function M.write(session)
  local status, transcript = session.status, session.transcript
  local old, new = session.offered or { effects = {}, accepted = 0 }, offers_of(status)
  session.offered = new
  if new.message and new.message ~= old.message then
    transcript:note('→', 'Proposed commit:\n' .. new.message)
  end
  local has_new_effect = false
  for _, effect in ipairs(status.effects or {}) do
    if not old.effects[effect.command] then
      transcript:note('»', ('Not yet run in your project: %s'):format(text.line(effect.command)))
      has_new_effect = true
    end
  end
  if has_new_effect then
    transcript:note('»', ':Agentls effects asks before it runs each')
  end
  if new.accepted > old.accepted and vim.fs.root(status.root, '.git') then
    transcript:note('·', ':Agentls commit commits the accepted changes')
  end
  return has_new_effect
end

return M
