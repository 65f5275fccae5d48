-- A scripted model behind OpenAI's chat API, on a free loopback port.
local Model = {}
Model.__index = Model

local function chunk(delta, finish)
  return 'data: ' .. vim.json.encode({ choices = { { index = 0, delta = delta, finish_reason = finish } } }) .. '\n\n'
end

-- A reply has `reasoning`, `text` (a string or a list of pieces) and `calls` ({ name, arguments } each).
-- One that `breaks` is cut off.
local function chunks_of(reply, number)
  local chunks = { reply.reasoning and chunk({ reasoning_content = reply.reasoning }) }
  for _, piece in ipairs(type(reply.text) == 'table' and reply.text or { reply.text }) do
    table.insert(chunks, chunk({ content = piece }))
  end
  for i, call in ipairs(reply.calls or {}) do
    local named = { name = call[1], arguments = vim.json.encode(call[2]) }
    local id = ('call_%d_%d'):format(number, i)
    table.insert(
      chunks,
      chunk({ tool_calls = { { index = i - 1, id = id, type = 'function', ['function'] = named } } })
    )
  end
  local ending = chunk(vim.empty_dict(), reply.calls and 'tool_calls' or 'stop') .. 'data: [DONE]\n\n'
  table.insert(chunks, reply.breaks and '' or ending)
  return chunks
end

-- A reply with `held` waits until that is unset, and one that `stalls` never ends.
-- One with `per_tick` sends so many pieces every 10 ms.
function Model:respond(socket, head, body)
  local function finish(last)
    socket:write(last, function()
      socket:close()
    end)
  end
  if head:find('^GET /v1/models') then
    return finish('HTTP/1.0 200 OK\r\n\r\n{"data":[{"id":"scripted"},{"id":"other"}]}')
  elseif not head:find('^POST /v1/chat/completions') then
    return finish('HTTP/1.0 404 Not Found\r\n\r\n')
  end
  table.insert(self.requests, vim.json.decode(body))
  local reply = table.remove(self.replies, 1) or { text = 'The script has ended.' }
  local chunks, sent, timer = chunks_of(reply, #self.requests), 0, vim.uv.new_timer()
  socket:write('HTTP/1.0 200 OK\r\nContent-Type: text/event-stream\r\n\r\n')
  timer:start(0, 10, function()
    local upto = reply.held and 0 or math.min(sent + (reply.per_tick or #chunks), #chunks - (reply.stalls and 1 or 0))
    local batch = table.concat(chunks, '', sent + 1, upto)
    sent = upto
    if sent == #chunks or self.listener:is_closing() then
      timer:close()
      finish(batch)
    elseif batch ~= '' then
      socket:write(batch)
    end
  end)
end

function Model:accept()
  local socket, received = vim.uv.new_tcp(), ''
  self.listener:accept(socket)
  socket:read_start(function(_, data)
    received = received .. (data or '')
    local head, body = received:match('^(.-)\r\n\r\n(.*)')
    if head and #body >= tonumber(head:lower():match('content%-length: (%d+)') or 0) then
      socket:read_stop()
      self:respond(socket, head, body)
    end
  end)
end

function Model.new()
  local self = setmetatable({ listener = vim.uv.new_tcp(), replies = {}, requests = {} }, Model)
  self.listener:bind('127.0.0.1', 0)
  self.listener:listen(16, function()
    self:accept()
  end)
  self.url = ('http://127.0.0.1:%d/v1'):format(self.listener:getsockname().port)
  return self
end

function Model:script(...)
  vim.list_extend(self.replies, { ... })
end

-- All that the user and the tools have said, as of the last request.
function Model:heard()
  local last = self.requests[#self.requests] or { messages = {} }
  return vim.iter(last.messages):fold('', function(all, message)
    return (message.role == 'user' or message.role == 'tool') and all .. message.content .. '\n' or all
  end)
end

function Model.edit(path, old, new)
  return { 'edit_file', { path = path, old = old, new = new } }
end

return Model
