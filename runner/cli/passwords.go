package cli

import (
	"cmp"
	"context"
	"strings"

	"hoist/runner/internal/base/prompt"
)

// passwords obtains the login and become passwords that the flags or the configuration ask for.
func (a *app) passwords(ctx context.Context, f *loginFlags) (login, become string, err error) {
	cfg := a.config
	askLogin := f.askPassword || cfg.AskPass && f.passwordFile == ""
	login, err = obtainPassword(ctx, askLogin, "SSH password: ", cmp.Or(f.passwordFile, cfg.ConnectionPasswordFile))
	if err != nil {
		return "", "", err
	}
	question := "BECOME password"
	if !cfg.AgnosticBecomePrompt {
		question = strings.ToUpper(cmp.Or(f.becomeMethod, cfg.BecomeMethod)) + " password"
	}
	if askLogin {
		question += "[defaults to SSH password]"
	}
	askBecome := f.askBecomePassword || cfg.BecomeAskPass && f.becomePasswordFile == ""
	become, err = obtainPassword(ctx, askBecome, question+": ", cmp.Or(f.becomePasswordFile, cfg.BecomePasswordFile))
	if askLogin && askBecome && become == "" {
		become = login
	}
	return login, become, err
}

func obtainPassword(ctx context.Context, ask bool, question, file string) (string, error) {
	switch {
	case ask:
		return prompt.Password(ctx, question)
	case file == "":
		return "", nil
	}
	password, err := prompt.File(ctx, "password", file)
	return string(password), err
}
