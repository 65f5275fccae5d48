local Editor = require('support.editor')
local Model = require('support.model')
local suite = require('support.suite')

local test, equal = suite.test, suite.equal

local SOURCE = 'def add(a, b):\n    return a - b\n\n\n\n\n\n\n\ndef half(n):\n    return n / 3\n'
local ACCEPTED = '# one two three\n' .. SOURCE:gsub('n / 3', 'n / 2')

local function project()
  local editor = Editor.new({ ['calc.py'] = SOURCE, ['closed.py'] = 'x = 1\r\n' })
  local edits =
    { held = true, calls = { Model.edit('calc.py', 'a - b', 'a + b'), Model.edit('calc.py', 'n / 3', 'n / 2') } }
  editor.model:script(edits, { text = 'Both are fixed.' })
  return editor, edits
end

-- Each group of keys arrives alone, or Escape would join the key after it.
local function press(editor, ...)
  for _, keys in ipairs({ ... }) do
    vim.fn.chansend(editor.job, vim.keycode(keys))
    vim.wait(100)
  end
end

local function type_slowly(editor, text)
  press(editor, unpack(vim.split(text, '')))
end

local function launch_helix(editor, file)
  Editor.write(editor.home .. '/.config/helix/languages.toml', vim.fn.readblob('editors/helix/languages.toml'))
  editor:launch({ 'hx', file })
  editor:shows('NOR   ' .. file)
end

-- Opens the menu until the servers have started and it offers an action.
local function helix_menu(editor, title)
  suite.comes_to_hold(function()
    press(editor, '<Esc>', ' a')
    return editor:screen()
  end, '  ' .. title)
end

local function helix_action(editor, title, position)
  helix_menu(editor, title)
  press(editor, ('<C-n>'):rep(position - 1) .. '<CR>')
end

test('Helix: from asking to accepting one hunk of two while typing', function()
  local editor, edits = project()
  launch_helix(editor, 'calc.py')
  helix_action(editor, 'Ask agent', 1)
  editor:shows('Type below')
  press(editor, 'ifix both functions')
  helix_action(editor, 'Send', 1)
  editor:model_hears('fix both functions')
  press(editor, ':vsplit calc.py<CR>', 'ggO# one')
  edits.held = false
  type_slowly(editor, ' two')
  editor:shows('**Done**')
  helix_action(editor, 'Review', 5)
  editor:shows('Hunks of the next file')
  press(editor, 'ge')
  helix_action(editor, 'Accept this hunk', 2)
  press(editor, ':open calc.py<CR>', 'ggA')
  type_slowly(editor, ' three')
  editor:shows('    return n / 2')
  equal(editor:disk('calc.py'), SOURCE)
  press(editor, '<Esc>', ':write<CR>')
  editor:saves('calc.py', ACCEPTED)
end)

test("Helix: offers to fix another server's diagnostic, and takes a prompt from the command line", function()
  local editor = Editor.new({ ['a.lua'] = 'misspelt()\n' })
  launch_helix(editor, 'a.lua')
  helix_menu(editor, 'Fix with agent: Undefined global `misspelt`')
  press(editor, '<Esc>', ':lsp-workspace-command agentls.ask "make it right"<CR>')
  editor:model_hears('make it right')
end)

local function launch_emacs(editor, init)
  local no_compiler = '(setq native-comp-jit-compilation nil native-comp-enable-subr-trampolines nil)'
  Editor.write(editor.home .. '/.emacs.d/early-init.el', no_compiler)
  Editor.write(
    editor.home .. '/.emacs.d/init.el',
    ('(load %q) %s'):format(Editor.installation .. '/editors/emacs/agentls.el', init or '')
  )
  editor:launch({ 'emacs', '-nw', '--no-splash', 'calc.py' })
  editor:shows('def half')
end

local function emacs_action(editor, title)
  press(editor, '<Esc>xagentls<CR>')
  editor:shows('Pick an action')
  press(editor, title .. '<Tab><CR>')
end

test('Emacs: from asking to accepting one hunk of two while typing', function()
  local editor, edits = project()
  launch_emacs(editor)
  emacs_action(editor, 'Ask agent')
  editor:shows('Type below')
  press(editor, 'fix both functions')
  emacs_action(editor, 'Send')
  editor:model_hears('fix both functions')
  press(editor, '<C-x>o<Esc><lt><C-o># one')
  edits.held = false
  type_slowly(editor, ' two')
  editor:shows('No tests ran')
  emacs_action(editor, 'Review')
  editor:shows('Hunks of the next file')
  press(editor, '<Esc>><C-p>')
  emacs_action(editor, 'Accept this hunk')
  press(editor, '<C-x>bcalc.py<CR><C-x>1<Esc><lt><C-e>')
  type_slowly(editor, ' three')
  editor:shows('    return n / 2')
  equal(editor:disk('calc.py'), SOURCE)
  press(editor, '<C-x><C-s>')
  editor:saves('calc.py', ACCEPTED)
end)

test('Emacs: takes over from another server, and changes closed files', function()
  local editor = project()
  local calls =
    { Model.edit('closed.py', 'x = 1', 'x = 2\ny = 3'), { 'write_file', { path = 'néw.py', content = 'z = 4\n' } } }
  editor.model.replies = { { calls = calls }, { text = 'Changed.' } }
  launch_emacs(
    editor,
    [[
    (add-to-list 'eglot-server-programs '(python-mode "agentls" "serve" "--model" "stand-in"))
    (add-hook 'python-mode-hook #'eglot-ensure)]]
  )
  editor:shows('Connected!')
  emacs_action(editor, 'Ask agent')
  editor:shows('Type below')
  press(editor, 'change them')
  emacs_action(editor, 'Send')
  editor:shows('No tests ran')
  equal(editor.model.requests[1].model, 'scripted')
  emacs_action(editor, 'Review')
  editor:shows('Pick a code action to accept')
  emacs_action(editor, 'Accept all')
  editor:saves('néw.py', 'z = 4\n')
  press(editor, '<C-x>bclosed.py<CR><C-x><C-s>')
  editor:saves('closed.py', 'x = 2\r\ny = 3\r\n')
end)

suite.run(arg[1])
