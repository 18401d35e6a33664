package bridge

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module/facts"
	"hoist/runner/internal/module/puppet"
	"hoist/runner/internal/protocol/wire"
)

// askPuppet is a manifest that writes the values of the variables that a file lists, with lists as JSON.
// It then fails, so that Puppet applies nothing, and writes and sends no report.
const askPuppet = `inline_template('<%
  require "json"
  file = ENV["HOIST_QUESTIONS"]
  answers = JSON.parse(File.read(file)).to_h { |name| [name, (scope.call_function("getvar", [name]) rescue nil)] }
  answers = answers.compact.transform_values { |answer| answer.is_a?(Array) ? JSON.generate(answer) : answer.to_s }
  File.write(file + ".answers", JSON.generate(answers))
%>')
fail('This run only asks for names and facts.')`

// answerQuestions tells the bridge what Puppet calls this host, and the facts that its hierarchy reads.
func (r *hostRun) answerQuestions() error {
	if len(r.Questions) == 0 {
		return nil
	}
	var err error
	answers := r.answerFromSettings()
	if answers.Variables == nil {
		answers, err = r.ask()
	}
	if err != nil {
		return err
	}
	packed, err := wire.Pack(answers)
	if err != nil {
		return err
	}
	stream, err := r.call.Peer.Create(AnswersStream)
	if err != nil {
		return err
	}
	_, err = stream.Write(packed)
	return errors.Join(err, stream.Close())
}

// answerFromSettings serves the usual hierarchy, which asks for nothing but the certname. It spares loading all facts.
func (r *hostRun) answerFromSettings() Answers {
	needsFacts := func(question string) bool { return question != "trusted.certname" && question != "clientcert" }
	if slices.ContainsFunc(r.Questions, needsFacts) {
		return Answers{}
	}
	name := puppet.CertName(r.call, r.command(r.settings(r.stage)))
	if name == "" {
		return Answers{}
	}
	return Answers{Variables: map[string]string{"trusted.certname": name, "clientcert": name}}
}

// ask runs Puppet as the real run will, with the same options and the facts of the same modules.
func (r *hostRun) ask() (answers Answers, err error) {
	file := filepath.Join(r.scratch, "questions")
	questions, err := json.Marshal(r.Questions)
	if err == nil {
		err = r.call.FS.WriteFile(file, questions, 0o600)
	}
	if err != nil {
		return answers, err
	}
	command := r.command(slices.Concat(r.settings(r.stage), r.confining, []string{"--noop", "--no-splay", "--execute", askPuppet}))
	command.Env = append(command.Env, "HOIST_QUESTIONS="+file)
	out, err := r.execute(command)
	if err != nil {
		return answers, err
	}
	written, answered, err := fsutil.ReadIfExists(r.call.FS, file+".answers")
	switch {
	case err != nil:
		return answers, err
	case answered:
		err = json.Unmarshal([]byte(written), &answers.Variables)
		return answers, err
	case !puppet.EndedNormally(out.RC):
		cause := puppet.NewReporter(r.call, command, r.scratch, true).Collect(r.locate(r.stage, "."), out).Cause()
		return answers, fmt.Errorf("Puppet could not tell this host's names and facts, and ended with status %d\n%s", out.RC, cause)
	}
	name, err := r.call.Process.Hostname()
	return Answers{HostName: facts.FQDN(r.call.Ctx, r.call.Network, name)}, err
}
