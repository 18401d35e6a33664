package runner

import (
	"cmp"
	"context"
	"strings"

	"hoist/runner/internal/base/prompt"
)

// passwordSource says where one password comes from: the first of these that is set.
type passwordSource struct {
	given, question, file string
}

func (s passwordSource) obtain(ctx context.Context) (string, error) {
	switch {
	case s.given != "":
		return s.given, nil
	case s.question != "":
		return prompt.Password(ctx, s.question)
	case s.file == "":
		return "", nil
	}
	password, err := prompt.File(ctx, "password", s.file)
	return string(password), err
}

// passwords obtains the login and become passwords that the options or the configuration ask for.
func (c *call) passwords(ctx context.Context) (login, become string, err error) {
	o, cfg := &c.options, c.inv.Config
	mayAsk := o.Terminal != nil
	askLogin := c.terminal.AskPassword || mayAsk && cfg.AskPass && o.PasswordFile == ""
	askBecome := c.terminal.AskBecomePassword || mayAsk && cfg.BecomeAskPass && o.BecomePasswordFile == ""

	source := passwordSource{given: o.Password, file: cmp.Or(o.PasswordFile, cfg.ConnectionPasswordFile)}
	if askLogin {
		source.question = "SSH password: "
	}
	login, err = source.obtain(ctx)
	if err != nil {
		return "", "", err
	}

	source = passwordSource{given: o.BecomePassword, file: cmp.Or(o.BecomePasswordFile, cfg.BecomePasswordFile)}
	if askBecome {
		source.question = c.becomeQuestion(askLogin)
	}
	become, err = source.obtain(ctx)
	if askLogin && askBecome && become == "" {
		become = login
	}
	return login, become, err
}

func (c *call) becomeQuestion(askedLogin bool) string {
	question := "BECOME password"
	if cfg := c.inv.Config; !cfg.AgnosticBecomePrompt {
		question = strings.ToUpper(cmp.Or(c.options.BecomeMethod, cfg.BecomeMethod)) + " password"
	}
	if askedLogin {
		question += "[defaults to SSH password]"
	}
	return question + ": "
}
