" The chat: Markdown from the model, between lines that the plugin marks with a sign in the first column.
if exists('b:current_syntax')
  finish
endif
let b:current_syntax = 'agentls'

syntax match AgentlsHeading /^#\+ .*/
syntax match AgentlsStrong /\*\*[^*]\+\*\*/
syntax match AgentlsCode /`[^`]\+`/
syntax match AgentlsDetail /^\s*```.*/
syntax match AgentlsPrompt /^▌.*/
syntax match AgentlsTool /^[→☐◐☑].*/
syntax match AgentlsDetail /^[·│┆].*/
syntax match AgentlsQuestion /^».*/
syntax match AgentlsSuccess /^✓.*/
syntax match AgentlsFailure /^✗.*/
syntax match AgentlsWarning /^⚠.*/
syntax match AgentlsNeutral /^≈.*/

highlight default link AgentlsHeading Title
highlight default link AgentlsStrong @markup.strong
highlight default link AgentlsCode String
highlight default link AgentlsPrompt Title
highlight default link AgentlsTool Function
highlight default link AgentlsDetail Comment
highlight default link AgentlsQuestion DiagnosticWarn
highlight default link AgentlsSuccess DiagnosticOk
highlight default link AgentlsFailure DiagnosticError
highlight default link AgentlsWarning DiagnosticWarn
highlight default link AgentlsNeutral DiagnosticInfo
