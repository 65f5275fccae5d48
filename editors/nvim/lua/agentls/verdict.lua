-- What is known of a proposal, in words.
local text = require('agentls.text')

local M = {}

local SHOWN_PROBLEMS = 5
local VERDICT_MARKS = { passed = '✓', failed = '✗', no_worse = '≈' }
local LEVEL_MARKS = { pass = '✓', fail = '✗', warning = '⚠' }
local MEANINGS = {
  no_worse = ', since the same tests fail without the proposal',
  stale = '; :Agentls recheck checks again',
}

---@class agentls.Note
---@field mark string
---@field text string

---Whether the evidence warns that the proposal deletes, skips or changes a test.
---@param status agentls.Status
---@return boolean
function M.changes_tests(status)
  return vim.iter(status.evidence or {}):any(function(fact)
    return fact.kind == 'test_change' and fact.level == 'warning'
  end)
end

---@param status agentls.Status
---@return boolean
local function is_doubtful_pass(status)
  return status.verdict == 'passed' and M.changes_tests(status)
end

---The verdict for a status line. An unknown one is shown as its word.
---@param status agentls.Status
---@return string?
function M.brief(status)
  return is_doubtful_pass(status) and 'passed but changes tests' or status.verdict and text.line(status.verdict)
end

---@param status agentls.Status
---@return agentls.Note
function M.headline(status)
  if is_doubtful_pass(status) then
    return { mark = '⚠', text = 'Verdict: passed, but it changes existing tests' }
  end
  local verdict = text.line(status.verdict or 'untested')
  return { mark = VERDICT_MARKS[verdict] or '·', text = 'Verdict: ' .. verdict .. (MEANINGS[verdict] or '') }
end

---What the verdict rests on, and then the problems. All but the first few of those get the mark of a fold.
---@param status agentls.Status
---@return agentls.Note[]
function M.evidence(status)
  local notes = {}
  for _, fact in ipairs(status.evidence or {}) do
    table.insert(notes, { mark = LEVEL_MARKS[fact.level] or '·', text = text.line(fact.text) })
  end
  for i, problem in ipairs(status.problems or {}) do
    local line = ('%s, proposed line %d: %s (%s)'):format(problem.path, problem.line, problem.message, problem.source)
    table.insert(notes, { mark = i <= SHOWN_PROBLEMS and '✗' or '┆', text = text.line(line) })
  end
  return notes
end

return M
