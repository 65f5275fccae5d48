-- A session's events as lines of text. syntax/agentls.vim colours them by their first character.
local text = require('agentls.text')
local verdict = require('agentls.verdict')

---@class agentls.Transcript
---@field lines string[]
---@field unchanged integer How many lines are as the chat last drew them.
---@field private kind? string Of the block that is being written.
---@field private start integer How many lines came before that block.
---@field private progress table<string, integer> The line of each wait or download since the last prompt, by its id.
---@field private first? string The kind of the first block.
---@field private headline? agentls.Note The last verdict that was written.
---@field private evidence? agentls.Note[] The last that was written.
local Transcript = {}
Transcript.__index = Transcript

local STREAM_PREFIXES = { text = '', reasoning = '│ ', output = '┆ ' }
local STEP_MARKS = { pending = '☐', running = '◐', done = '☑' }

---@return agentls.Transcript
function Transcript.new()
  return setmetatable({ lines = {}, unchanged = 0, start = 0, progress = {} }, Transcript)
end

---@param events agentls.Event[]
---@return agentls.Transcript
function Transcript.of(events)
  local self = Transcript.new()
  for _, event in ipairs(events) do
    self:add(event)
  end
  return self
end

---@private
---@param count integer
function Transcript:keep(count)
  for i = #self.lines, count + 1, -1 do
    self.lines[i] = nil
  end
  self.unchanged = math.min(self.unchanged, count)
end

---Ends the block. Prompts and replies stand apart by an empty line.
---@private
---@param kind string Of the next block.
function Transcript:begin(kind)
  while
    #self.lines > self.start
    and (self.lines[#self.lines] == '' or self.lines[#self.lines] == STREAM_PREFIXES[self.kind])
  do
    self:keep(#self.lines - 1)
  end
  self.start = #self.lines
  if self.start > 0 and (kind == 'prompt' or kind == 'text' or self.kind == 'prompt' or self.kind == 'text') then
    table.insert(self.lines, '')
  end
  self.kind, self.first = kind, self.first or kind
end

---Puts an earlier part of the conversation before the lines. A block that is being written goes on.
---@param earlier agentls.Transcript It is used up.
function Transcript:prepend(earlier)
  if #self.lines == 0 then
    self.kind, self.start = earlier.kind, earlier.start
  else
    earlier:begin(self.first)
    self.start = self.start + #earlier.lines
  end
  for id, row in pairs(self.progress) do
    self.progress[id] = row + #earlier.lines
  end
  self.lines, self.unchanged = vim.list_extend(earlier.lines, self.lines), 0
end

---Adds whole lines.
---@param mark string
---@param content string
function Transcript:note(mark, content)
  self:begin(mark == '▌' and 'prompt' or 'note')
  for _, line in ipairs(text.lines(text.plain(content))) do
    table.insert(self.lines, mark .. ' ' .. line)
  end
end

---Shows progress in place of the last with its id.
---@private
---@param id string
---@param line string
function Transcript:advance(id, line)
  local row = self.progress[id]
  if row then
    self.lines[row], self.unchanged = '· ' .. line, math.min(self.unchanged, row - 1)
  else
    self:begin('note')
    table.insert(self.lines, '· ' .. line)
    self.progress[id] = #self.lines
  end
end

---Adds a piece that may begin or end within a line.
---@private
---@param kind string
---@param piece string
function Transcript:stream(kind, piece)
  local prefix = STREAM_PREFIXES[kind]
  if self.kind ~= kind then
    piece = piece:gsub('^%s*\n', '')
    if piece == '' then
      return
    end
    self:begin(kind)
    table.insert(self.lines, prefix)
  end
  self.unchanged = math.min(self.unchanged, #self.lines - 1)
  local head = table.remove(self.lines)
  for line in vim.gsplit(text.plain(piece), '\n', { plain = true }) do
    table.insert(self.lines, head .. line)
    head = prefix
  end
end

---@param event agentls.Event
function Transcript:add(event)
  local kind, content = event.kind, event.text or ''
  if STREAM_PREFIXES[kind] then
    self:stream(kind, content)
  elseif kind == 'prompt' then
    self.progress = {}
    self:note('▌', content)
  elseif kind == 'tool' then
    self:note('→', content)
  elseif kind == 'notice' then
    self:note('·', content)
  elseif kind == 'progress' then
    self:advance(event.id or '', text.line(content))
  elseif kind == 'result' and event.failed then
    self:note('✗', content)
  elseif kind == 'restart' and self.kind == 'text' then
    self:keep(self.start)
    self.kind = nil
  end
end

---@private
---@param steps? agentls.Step[]
---@param indent string
function Transcript:plan(steps, indent)
  for _, step in ipairs(steps or {}) do
    self:note(STEP_MARKS[step.status] or STEP_MARKS.pending, indent .. text.line(step.title))
    self:plan(step.steps, indent .. '  ')
  end
end

---A command that succeeds gets no tick, since most test nothing. Only the verdict does.
---A suite that fails gets no cross, since it may fail without the proposal too.
---@private
---@param check agentls.Check
function Transcript:check(check)
  self:note(
    (check.exit == 0 or check.role == 'suite') and '·' or '✗',
    ('%s: exit %d (%s)'):format(text.line(check.command), check.exit, check.sandbox)
  )
  if check.withheld then
    self:note('·', 'It ran without the private ' .. text.line(table.concat(check.withheld, ', ')))
  end
  if check.lost then
    self:note('·', 'Not part of the proposal: ' .. table.concat(check.lost, '; '))
  end
end

---Writes a note on each process of one list that the other lacks.
---@private
---@param these? agentls.Process[]
---@param others? agentls.Process[]
---@param news string A format for the command.
function Transcript:processes(these, others, news)
  for _, process in ipairs(these or {}) do
    local is_in_both = vim.iter(others or {}):any(function(other)
      return other.id == process.id
    end)
    if not is_in_both then
      self:note('·', news:format(text.line(process.command)))
    end
  end
end

---Writes what is new in a status.
---@param old agentls.Status
---@param new agentls.Status
function Transcript:report(old, new)
  if not vim.deep_equal(old.plan, new.plan) then
    self:plan(new.plan, '')
  end
  for i = #(old.checks or {}) + 1, #(new.checks or {}) do
    local check = new.checks[i]
    local is_left_to_evidence = new.verdict and check.role and check.exit == 0 and not check.lost
    if not is_left_to_evidence then
      self:check(check)
    end
  end
  self:processes(old.processes, new.processes, '%s no longer runs')
  self:processes(new.processes, old.processes, '%s runs in the background; :Agentls processes stops it')
  if new.question and new.question.id ~= (old.question and old.question.id) then
    local options = {}
    for i, option in ipairs(new.question.options or {}) do
      options[i] = ('[%d] %s'):format(i, text.line(option))
    end
    self:note(
      '»',
      new.question.text .. '\n' .. table.concat(options, new.question.kind == 'approval' and '  ' or '\n')
    )
  end
end

---Writes the verdict, and what it rests on unless that is written already.
---@private
---@param status agentls.Status
function Transcript:verdict(status)
  self.headline = verdict.headline(status)
  self:note(self.headline.mark, self.headline.text)
  local evidence = verdict.evidence(status)
  if not vim.deep_equal(evidence, self.evidence) then
    for _, note in ipairs(evidence) do
      self:note(note.mark, note.text)
    end
  end
  self.evidence = evidence
end

---Writes a verdict that no task has brought: that of a resumed session, or one that typing or a review has changed.
---@param status agentls.Status Of a session at rest.
function Transcript:follow_verdict(status)
  if not status.verdict or not status.diff then
    return
  end
  local headline = verdict.headline(status)
  if not self.headline and (status.evidence or status.verdict ~= 'untested') then
    self:verdict(status)
  elseif self.headline and not vim.deep_equal(headline, self.headline) then
    self.headline = headline
    self:note(headline.mark, headline.text)
  end
end

---Writes how a task ended.
---@param status agentls.Status
function Transcript:conclude(status)
  if status.state == 'failed' then
    return self:note('✗', status.error or 'Failed')
  end
  local line, usage = status.state == 'done' and 'Done' or 'Stopped', status.usage
  if usage then
    line = ('%s, %d tokens in, %d out%s'):format(
      line,
      usage.input,
      usage.output,
      usage.cost and (', $%.4f'):format(usage.cost) or ''
    )
  end
  self:note('·', line)
  if status.verdict and status.diff then
    self:verdict(status)
  end
  if status.state == 'done' and status.mode == 'plan' then
    self:note('·', ':Agentls proceed carries out the plan')
  end
end

return Transcript
