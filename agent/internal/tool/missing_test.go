package tool

import "testing"

func TestWhatACommandMayHaveMadeIsNotDenied(t *testing.T) {
	f := newFiles(t, map[string]string{".gitignore": "dist/\nout/\n*.log\n", "src/a.js": "x\n", "old.log": "x\n"})
	onCopy := has("error: ", "only on their copy", "run_command", "!does not exist")
	play(t, f, []step{
		{"read_file", args{"path": "dist/js/a.js"}, onCopy},
		{"read_file", args{"path": "./src/build.log"}, onCopy},
		{"read_file", args{"path": "dist/plot.png"}, onCopy},
		{"read_file", args{"path": f.Stage.OnDisk(".venv/lib/python3/site-packages/a.py")}, onCopy},
		{"list_files", args{"path": "node_modules"}, onCopy},
		{"list_files", args{"glob": "dist/*.js"}, onCopy},
		{"grep", args{"pattern": "x", "path": "node_modules/lib"}, onCopy},
		{"symbol", args{"name": "x", "path": "dist"}, onCopy},
		{"symbol", args{"name": "dist/a.js", "show": "outline"}, onCopy},
		{"search", args{"query": "x", "path": "dist"}, onCopy},
		{"edit_file", args{"path": "dist/a.js", "old": "x", "new": "y"}, onCopy},
		{"write_file", args{"path": "out/b.js", "content": "y\n"}, has("!error")},
		{"list_files", args{"path": "out"}, has("out/b.js\n", "!error")},
		{"read_file", args{"path": "old.log"}, has("without what commands built", "]\nx\n")},
		{"grep", args{"pattern": "y", "path": "old.log"}, has("without what commands built")},
		{"read_file", args{"path": "src/a.js"}, has("!commands")},
	})
	f.Budget.Result = largeBudget
	play(t, f, []step{
		{"read_file", args{"path": "left-pad/index.js"}, has("only on their copy")},
		{"list_files", args{"path": "left-pad"}, has("only on their copy")},
		{"read_file", args{"path": "src/b.js"}, has("does not exist", "src/a.js", "!copy")},
	})
}
