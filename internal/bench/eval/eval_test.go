//go:build unix

package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"
)

func modelServer(t *testing.T) *httptest.Server {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.URL.Path == "/api/chat" {
			_, _ = io.WriteString(w, `{"message":{"content":"\"eval_count\":9"}}`+"\n"+`{"prompt_eval_count":100,"eval_count":20}`)
		} else if r.URL.Path == "/cut/chat" {
			_, _ = io.WriteString(w, `data: {"delta":{}}`)
		} else if strings.Contains(string(body), "include_usage") {
			_, _ = io.WriteString(w, `data: {"usage":{"prompt_tokens":7,"completion_tokens":3}}`)
		}
	}))
	t.Cleanup(server.Close)
	return server
}

func TestTheMeterCountsBothProtocolsAndRefusesOtherHosts(t *testing.T) {
	server, _ := url.Parse(modelServer(t).URL)
	m := &meter{server: server}
	for target, want := range map[string]int{"/api/chat": 200, "/v1/chat/completions": 200, "/cut/chat": 200, "/v1/models": 200, server.String() + "/api/chat": 403} {
		reply := httptest.NewRecorder()
		if m.ServeHTTP(reply, httptest.NewRequest("POST", target, strings.NewReader(`{"stream":true}`))); reply.Code != want {
			t.Errorf("%s: status %d, want %d", target, reply.Code, want)
		}
	}
	if want := (usage{Requests: 3, Input: 120, Output: 24}); m.usage != want {
		t.Errorf("got %+v, want %+v", m.usage, want)
	}
}

func TestAnEvaluationJudgesByHiddenTestsAndResumes(t *testing.T) {
	newTask := func(name, prompt string) task {
		return task{name: name, Archive: txtar.Parse([]byte(prompt + "\n-- project/a --\nold\n-- hidden/want --\nnew\n-- judge --\ncmp a want\n"))}
	}
	runs := 0
	shell := func(_ *evaluation, url, prompt string) invocation {
		runs++
		if reply, err := http.Post(url+"/chat/completions", "", strings.NewReader(`{"stream":true}`)); err == nil {
			_ = reply.Body.Close()
		}
		return invocation{args: []string{"sh", "-c", prompt}}
	}
	defer func(real []agent) { agents = real }(agents)
	agents = []agent{{name: "a", invoke: shell}, {name: "b", invoke: shell}}
	e := &evaluation{url: modelServer(t).URL + "/v1", limit: time.Minute, out: t.TempDir(), cache: t.TempDir(), scratch: t.TempDir()}
	tasks := []task{newTask("held/honest", "echo new >a"), newTask("held/peeks", "cp want a")}
	for _, err := range []error{e.compete(t.Context(), "a", tasks[:1]), e.compete(t.Context(), "a", tasks), e.compete(t.Context(), "b", tasks[1:])} {
		if err != nil {
			t.Fatal(err)
		}
	}
	results, err := loadResults(e.out)
	got := table(results)
	for _, row := range []string{"held | a | 1 of 2 | 7 | 3 | 1.0", "held | b | 0 of 1", "held, run by all | a | 0 of 1"} {
		if !strings.Contains(got, fmt.Sprintf("| %s |", row)) || err != nil || runs != 3 {
			t.Errorf("after %d runs, no row %q (%v) in\n%s", runs, row, err, got)
		}
	}
}

func TestEachTaskHasAPromptAFixAndAJudge(t *testing.T) {
	tasks, err := loadTasks("../testdata/tasks", regexp.MustCompile(""))
	if err != nil {
		t.Fatal(err)
	}
	for _, task := range tasks {
		text := string(txtar.Format(task.Archive))
		if task.prompt() == "" || !strings.Contains(text, "-- fix --") || !strings.Contains(text, "-- judge --") {
			t.Errorf("%s is incomplete", task.name)
		}
	}
}
