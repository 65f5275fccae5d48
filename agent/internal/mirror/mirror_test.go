//go:build unix

package mirror

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agentls/agentls/agent/internal/sandbox"
	"github.com/agentls/agentls/agent/internal/sandbox/sandboxtest"
	"github.com/agentls/agentls/internal/workspace"
)

func TestCommandsSeeTheOverlayAndThenTheDiskAgain(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T) {
		p := newProject(t, files{"a": "disk a\n", "b": "disk b\n", "gone": "x"})
		p.Overlay = map[string][]byte{"a": []byte("staged a\n"), "new/c": []byte("c\n"), "empty": {}, "gone": nil}
		wantChanges(t, p.prints("cat a b new/c empty; ls", "staged a\ndisk b\nc\na\nb\nempty\nnew\n"))
		p.Overlay = nil
		p.write(files{"b": "DISK B\n"})
		wantChanges(t, p.prints("cat a b; ls", "disk a\nDISK B\na\nb\ngone\n"))
	})
}

func TestChangesAreReadBackAndUndoneUnlessStaged(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T) {
		p := newProject(t, files{"a": "old", "same": "s", "dir/x": "x", "file": "f", "crlf": "\xff\xfea\x00\r\x00\n\x00"})
		p.stage("staged", "one")
		result := p.succeeds("printf new >a; printf two >staged; printf s >same; mv dir moved; rm file; mkdir file; : >file/empty; printf 'b\\0' >>crlf")
		wantChanges(t, result, `a: "old" -> "new"`, `crlf: "\xff\xfea\x00\r\x00\n\x00" -> "\xff\xfea\x00\r\x00\n\x00b\x00"`,
			`dir/x: "x" -> absent`, `file: "f" -> absent`, `file/empty: absent -> ""`, `moved/x: absent -> "x"`, `staged: "one" -> "two"`)
		wantList(t, result.Lost)
		wantChanges(t, p.prints("cat a staged dir/x file; ls moved", "oldonexf"))
	})
}

func TestBeforeIsWhatTheCommandWasGivenThoughTheUserSaves(t *testing.T) {
	p := newProject(t, files{"a": "given"})
	p.Line, p.Output = "echo go; printf formatted >a", func(string) { p.write(files{"a": "saved meanwhile"}) }
	result, err := Run(t.Context(), p.Command)
	must(t, err)
	wantChanges(t, result, `a: "given" -> "formatted"`)
}

func TestStagedPathsThatMeetFoldersAndLinks(t *testing.T) {
	p := newProject(t, files{".gitignore": "*.log", "was-folder/mine": "mine", "was-file": "file", "real/old": "old "})
	p.direct("ln -s real link")
	p.Overlay = map[string][]byte{"was-folder": []byte("1"), "was-file": nil, "was-file/a": []byte("2"), "link/new": []byte("3"), "logs/x.log": {}}
	for range 2 {
		result := p.prints("cat was-folder was-file/a real/*; : >logs/note", "123old ")
		wantChanges(t, result, `logs/note: absent -> ""`)
	}
}

func TestBasesSurviveCompaction(t *testing.T) {
	override(t, &maxDeadBases, 0)
	p := newProject(t, files{"a": "a", "b": "b"})
	for _, text := range []string{"a long first text", "2", "3", "4"} {
		p.stage("b", text)
		wantChanges(t, p.succeeds("rm a b"), `a: "a" -> absent`, fmt.Sprintf("b: %q -> absent", text))
	}
}

func TestModesAndLinks(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T) {
		p := newProject(t, files{"run.sh": "echo disk", "real": "disk\n", "../outside": "outside\n"})
		p.direct(`chmod +x run.sh; ln -s real link; ln -s "$PWD/real" absolute; ln -s ../outside out; mkfifo pipe`)
		p.stage("run.sh", "echo staged")
		p.stage("link", "through\n")
		p.prints("./run.sh; cat real absolute out; test -L link && echo link", "staged\nthrough\nthrough\noutside\nlink\n")
		p.Overlay, p.Moved = map[string][]byte{"run.sh": nil, "bin/run": []byte("echo moved")}, map[string]string{"bin/run": "run.sh"}
		p.prints("bin/run", "moved\n")
	})
}

func TestSyncNeverFollowsALinkThatACommandLeft(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T) {
		p := newProject(t, files{".gitignore": "out/\n", "src/a": "a", "out/sub/b": "b", "../victim/a": "mine", "../victim/b": "mine"})
		p.succeeds(`rm -r src out/sub; ln -s "$HOME/victim" src; ln -s "$HOME/victim" out/sub`)
		p.write(files{"out/sub/b": "B"})
		p.stage("src/a", "A")
		p.prints("cat src/a out/sub/b ~/victim/*", "ABminemine")
	})
}

func TestWhatCannotJoinAProposalIsNamed(t *testing.T) {
	cases := map[string]string{
		`printf '\0' >new.bin`:           "changes to binary or very large files (new.bin)",
		`rm old.bin`:                     "changes to binary or very large files (old.bin)",
		`chmod +x a`:                     "changes to file modes (a)",
		`ln -s a link`:                   "changes to links (link)",
		`echo A=1 >.env`:                 "changes to excluded files (.env)",
		`echo 2 >local.json`:             "changes to ignored files (local.json)",
		`git commit -qm x --allow-empty`: "a commit with the message x",
		`git branch topic/x`:             "a commit or other change to .git",
		`git rm -q --cached a`:           "a commit or other change to .git",
		`mkdir node_modules/fresh`:       "changes to installed dependencies (node_modules)",
		`mkdir v; : >v/pyvenv.cfg`:       "changes to installed dependencies (v)",
		`touch a; git status; git diff`:  "",
		`mkdir -p build __pycache__ node_modules/.cache; printf '\0' | tee build/x __pycache__/y node_modules/.cache/z x.log`: "",
	}
	sandboxtest.Each(t, func(t *testing.T) {
		p := newProject(t, files{"a": "a", "old.bin": "\x00", ".gitignore": "build/\nnode_modules/\n*.log\nlocal.json\n"})
		p.commit()
		p.write(files{"node_modules/old/index.js": "", "local.json": "1"})
		for line, want := range cases {
			result := p.succeeds(line)
			if got := strings.Join(result.Lost, "; "); got != want {
				t.Errorf("%s lost %q, want %q", line, got, want)
			}
			wantChanges(t, result)
			must(t, Drop(p.Root, p.Session))
		}
		p.succeeds(`printf '\0' >new.bin; chmod +x a; git branch b`)
		wantList(t, p.succeeds("true").Lost)
	})
}

func TestWhatACommandBuildsLastsForTheSession(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T) {
		p := newProject(t, files{".gitignore": "dist/\n", "dist/old": "old", "run.sh": "echo ran"})
		p.succeeds(`rm -r dist && mkdir dist empty && echo built >dist/new && printf '\0' >app && chmod +x run.sh`)
		p.prints("ls dist empty app; ./run.sh", "app\n\ndist:\nnew\n\nempty:\nran\n")
		must(t, Drop(p.Root, p.Session))
		p.prints("ls . dist", ".:\ndist\nrun.sh\n\ndist:\nold\n")
	})
}

func TestLargeIgnoredFoldersAreUsableAndUnharmed(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T) {
		override(t, &layerSize, size{1, 1 << 20})
		p := newProject(t, files{".gitignore": "deps/\n", "deps/a": "a", "deps/b": "b", "deps/sub/c": "c", "deps/sub/d": "d"})
		p.stage("deps/sub/c", "C")
		p.Overlay["deps/sub/d"] = nil
		wantChanges(t, p.prints("cat deps/a deps/sub/*; rm deps/a; printf B >deps/b", "aC"))
		p.Overlay = nil
		p.prints("cat deps/[ab] deps/sub/*", "Bcd")
		p.direct("rm -r deps; mkdir deps; printf 1 >deps/a; printf 2 >deps/b; printf 3 >deps/e")
		p.prints("cat deps/*", "123")
	})
}

func TestLimits(t *testing.T) {
	t.Setenv("AGENTLS_SANDBOX", "landlock")
	override(t, &copyLimit, size{3, 1 << 20})
	override(t, &changeLimit, size{2, 1 << 20})
	p := newProject(t, files{".gitignore": "big/", "big/1": "", "big/2": "", "big/3": "", "big/4": ""})
	result := p.prints("ls; touch a b c", "")
	wantChanges(t, result)
	wantList(t, result.Notes, `"big" is too large to copy, so the command ran without it.`)
	wantList(t, result.Lost, "all changes to files, since they exceed 2 files or 1 MiB")
	p.write(files{".gitignore": ""})
	if _, err := Run(t.Context(), p.Command); err == nil || !strings.Contains(err.Error(), ".gitignore") {
		t.Errorf("a project past the limit gave %v", err)
	}
}

func TestBadCommandsAreRefused(t *testing.T) {
	p := newProject(t, nil)
	for _, c := range []Command{
		{Root: p.Root, Session: "one", Line: "echo \x00"},
		{Root: p.Root, Session: "one", Line: "true", Overlay: map[string][]byte{"../x": {}}},
		{Root: p.Root, Line: "true"},
		{Root: p.Root, Session: "one", Line: ": " + strings.Repeat("x", sandbox.MaxLine)},
		{Root: p.path("missing"), Session: "one", Line: "true"},
	} {
		if result, err := Run(t.Context(), c); err == nil || result.Sandbox == "" {
			t.Errorf("%+v gave %+v, %v", c, result, err)
		}
	}
}

// Build tools compare times: a source must be newer than anything built from another text.
func TestTimesMakeBuildToolsRebuild(t *testing.T) {
	const stale = "test src -nt out && echo stale; touch out"
	p := newProject(t, files{".gitignore": "out\n", "src": "disk", "out": ""})
	p.direct("touch -t 202001010000 src")
	p.prints(stale, "")
	p.stage("src", "staged")
	p.prints(stale, "stale\n")
	p.write(files{"out": "the user built the text on disk"})
	p.prints(stale, "stale\n")
	p.Overlay = nil
	p.prints(stale, "stale\n")
	p.prints("test src -nt out || echo fresh", "fresh\n")
}

func TestGitWorksOnTheStagedText(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T) {
		p := newProject(t, files{"dir/a": "old\n"})
		p.commit()
		p.stage("dir/a", "new\n")
		p.prints("git status --short; git log --format=%s", " M dir/a\nfirst\n")
		p.succeeds("git mv dir moved && git commit -qam second")
		p.prints("git log --format=%s", "second\nfirst\n")
		p.Session = "two"
		p.prints("git log --format=%s", "first\n")
	})
}

func TestTheProjectsPathLeadsToTheMirror(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T) {
		p := newProject(t, files{"a": "disk\n"})
		p.stage("a", "staged\n")
		t.Setenv("INPUT", p.path("a"))
		result := p.prints(fmt.Sprintf(`cat "%s/a" "$INPUT"; pwd -P | tee where`, p.Root), "staged\nstaged\n"+p.Root+"\n")
		wantChanges(t, result, fmt.Sprintf("where: absent -> %q", p.Root+"\n"))
	})
}

func TestAnyMixOfSavesStagingAndCommandsShowsTheRightFiles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	p := newProject(t, nil)
	p.Overlay = map[string][]byte{}
	names := []string{"a", "b", "d/a", "d/b", "d/e/a"}
	disk := files{}
	for step := range 40 {
		name, text := names[random.IntN(len(names))], fmt.Sprintf("%03d", step)
		switch random.IntN(6) {
		case 0, 1:
			disk[name] = text
			p.write(files{name: text})
		case 2:
			delete(disk, name)
			must(t, os.RemoveAll(p.path(name)))
		case 3:
			p.stage(name, text)
		case 4:
			p.Overlay[name] = nil
		case 5:
			delete(p.Overlay, name)
		}
		var want strings.Builder
		for _, name := range names {
			text, present := disk[name]
			if raw, covered := p.Overlay[name]; covered {
				text, present = string(raw), raw != nil
			}
			if present {
				fmt.Fprintf(&want, "./%s:%s\n", name, text)
			}
		}
		mess := []string{":", "rm -rf d", "rm -f a; mkdir a; : >a/x", "rm -rf d; echo >d", "printf 999 >b", "ln -sf b a", "mkdir -p d/e; chmod 0 d/e d"}
		p.prints("find . -type f -exec grep -H . {} + | sort; "+mess[random.IntN(len(mess))], want.String())
	}
}

func TestAProjectThatHoldsTheHomeFolder(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T) {
		p := newProject(t, files{"../.ssh/config": "secret", "../a": "a"})
		p.Root, p.Line = filepath.Clean(p.home), "cat a; find . -type f"
		for range 2 {
			result, err := Run(t.Context(), p.Command)
			must(t, err)
			wantList(t, []string{result.Output}, "a./a\n")
		}
	})
}

func TestTrackedFilesAreInTheMirrorWhateverTheirNames(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T) {
		const token = "made-up-token-42"
		p := newProject(t, files{".gitignore": "lib/\n", "lib/x": "old\n", "fixture.env": "API_TOKEN=" + token + "\nSTAGE=production\n"})
		p.commit()
		p.write(files{"lib/built": "old\n", "admitted.env": "A=1\n"})
		p.Exclude = []string{"!admitted.env"}
		p.Secrets = workspace.Project{Root: p.Root}.FindSecrets(workspace.NewExclusions(p.Root, p.Exclude))
		result := p.prints("grep -c 42 fixture.env; cat *.env; echo new | tee lib/x lib/built >>fixture.env",
			"1\nA=1\nAPI_TOKEN="+p.Secrets.Mask(token)+"\nSTAGE=production\n")
		wantChanges(t, result, `lib/x: "old\n" -> "new\n"`)
		wantList(t, result.Lost, "changes to excluded files (fixture.env)", "changes to ignored files (lib/built)")
		if strings.Contains(result.Output, token) {
			t.Error("the token is not masked")
		}
	})
}

func TestALinkedWorktreeOrSubmoduleHasAGitOfItsOwn(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T) {
		p := newProject(t, files{"a": "old\n"})
		p.commit()
		p.direct("git worktree add -q ../linked && git clone -q . ../library && git -c protocol.file.allow=always submodule add -q ../library lib")
		p.direct("git -C lib config user.name test && git -C lib config user.email test@example.com")
		for _, p.Root = range []string{p.home + "/linked", p.path("lib")} {
			p.write(files{"a": "new\n"})
			result := p.prints("git stash -q && cat a; git stash pop -q; git status --short", "old\n M a\n")
			wantChanges(t, result)
			wantList(t, p.succeeds("git commit -qam second").Lost, "a commit with the message second")
			wantList(t, []string{p.direct("git log --format=%s --all; git stash list")}, "first\n")
			if !slices.Contains(result.Git, "stash") {
				t.Errorf("git ran only %v", result.Git)
			}
		}
	})
}
