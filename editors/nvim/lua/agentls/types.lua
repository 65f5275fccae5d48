---@meta
-- What the server sends and takes; see docs/protocol.md.

---@class agentls.Status
---@field session string
---@field root string
---@field state 'queued'|'running'|'waiting'|'done'|'failed'|'cancelled'
---@field title? string
---@field mode? string
---@field model? string
---@field error? string
---@field question? agentls.Question
---@field diff? string
---@field hunks? agentls.Hunk[]
---@field verdict? string untested, passed, no_worse, failed, stale, or a word of a later server.
---@field evidence? agentls.Evidence[]
---@field problems? agentls.Problem[]
---@field checks? agentls.Check[]
---@field commit? { message: string }
---@field processes? agentls.Process[]
---@field effects? agentls.Effect[]
---@field plan? agentls.Step[]
---@field turns? agentls.Turn[]
---@field usage? { input: integer, output: integer, cost?: number }

---@class agentls.Question
---@field id string
---@field kind 'approval'|'question'
---@field text string
---@field options? string[]

---@class agentls.Turn
---@field id string
---@field prompt string

---@class agentls.Hunk
---@field id string
---@field path string
---@field line integer
---@field state 'pending'|'conflict'|'accepted'|'rejected'
---@field committed? boolean
---@field kind? 'edit'|'create'|'delete'|'move'
---@field to? string
---@field old? string
---@field new? string
---@field session string Added by the plugin.
---@field file string Added by the plugin: the full path.

---@class agentls.Check
---@field command string
---@field role? 'check'|'suite'
---@field exit integer
---@field seconds? number
---@field stale boolean
---@field sandbox string
---@field lost? string[]
---@field withheld? string[]

---@class agentls.Process
---@field id string
---@field command string

---@class agentls.Effect
---@field command string
---@field lost string[]

---@class agentls.Evidence
---@field kind string
---@field level string pass, fail, warning, info, or a word of a later server.
---@field text string

---@class agentls.Problem
---@field path string
---@field line integer In the proposed text.
---@field message string
---@field source string

---@class agentls.Step
---@field title string
---@field status 'pending'|'running'|'done'
---@field steps? agentls.Step[]

---@class agentls.Event
---@field session? string
---@field kind string
---@field text? string
---@field failed? boolean
---@field id? string
---@field status? agentls.Status
---@field delta? agentls.Delta

---@class agentls.Delta
---@field hunks? agentls.Hunk[]
---@field dropped? string[]
---@field kept_checks? integer
---@field checks? agentls.Check[]

---@class agentls.Argument
---@field session? string
---@field prompt? string
---@field mode? string
---@field uri? string
---@field range? lsp.Range
---@field diagnostics? lsp.Diagnostic[]
