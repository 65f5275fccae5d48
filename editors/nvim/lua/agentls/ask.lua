-- Sends the user's messages and answers.
local chat = require('agentls.chat')
local message = require('agentls.message')
local place = require('agentls.place')
local server = require('agentls.server')
local sessions = require('agentls.sessions')

local M = {}

---@class agentls.Request
---@field prompt string
---@field place agentls.Place
---@field mode? string
---@field session? string|false By default the current one, if it is of the place's project. False starts a new one.

---@param session agentls.Session
---@param answer string
function M.answer(session, answer)
  server.execute('answer', { session = session.id, answer = answer })
  session.transcript:note('▌', answer)
  chat.draw_soon()
end

---What a message says to the open question: an option by name or number, or any text if the question takes that.
---@param typed string
---@return string?
local function as_answer(typed)
  local question = sessions.current and sessions.current.status.question
  if not question then
    return nil
  end
  for i, option in ipairs(question.options or {}) do
    if typed == tostring(i) or typed:lower() == option:lower() then
      return option
    end
  end
  return question.kind == 'question' and typed or nil
end

---The server reads a buffer with no file as an untitled document, which it needs only while it takes the request.
---@param client vim.lsp.Client
---@param at agentls.Place
---@return string? uri
local function open_untitled(client, at)
  local content = table.concat(vim.api.nvim_buf_get_lines(at.buf, 0, -1, false), '\n')
  if content == '' or vim.bo[at.buf].buftype ~= '' and not place.is_selection(at) then
    return nil
  end
  local uri = 'untitled:' .. at.buf
  client:notify('textDocument/didOpen', { textDocument = { uri = uri, languageId = '', version = 0, text = content } })
  return uri
end

---Starts a task, or steers the one that is running.
---@param request agentls.Request
---@param on_failure? fun() Called after the user has been told why.
function M.send(request, on_failure)
  local at = vim.api.nvim_buf_is_loaded(request.place.buf) and request.place or place.cursor()
  ---@param problem string
  local function fail(problem)
    message.warn(problem)
    if on_failure then
      on_failure()
    end
  end
  server.within(at.buf, function(client, root)
    local is_file, current, session = place.is_file(at.buf), sessions.current, request.session
    if session == nil and current and (not is_file or current.status.root == root) then
      session = current.id
    end
    local uri = is_file and vim.uri_from_bufnr(at.buf) or open_untitled(client, at)
    ---@type agentls.Argument
    local argument = { session = session or nil, prompt = request.prompt, mode = request.mode, uri = uri }
    if uri then
      argument.range, argument.diagnostics = at.range, place.diagnostics(at)
    end
    chat.open()
    server.execute('ask', argument, function(status)
      if uri and not is_file then
        client:notify('textDocument/didClose', { textDocument = { uri = uri } })
      end
      sessions.current = sessions.get(status.session)
      sessions.current.status.root = status.root
      chat.draw_soon()
    end, fail)
  end, fail)
end

---Sends what the user typed: as the answer to the open question, if it is one.
---@param request agentls.Request
---@param on_failure? fun() Called after the user has been told why.
function M.say(request, on_failure)
  local answer = request.session == nil and as_answer(request.prompt)
  if not answer then
    return M.send(request, on_failure)
  end
  M.answer(sessions.current, answer)
end

return M
