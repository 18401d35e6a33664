package sshlink

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/crypto/ssh"
)

func (h *handshake) authMethods() (methods []ssh.AuthMethod) {
	for _, name := range h.Methods {
		switch {
		case name == "publickey":
			methods = append(methods, ssh.PublicKeysCallback(h.signers))
		case h.target.Password == "" && (h.NoPassword != "" || !canAsk()):
		case h.NoPassword != "":
			h.note("the password was not sent, because of " + h.NoPassword + " in the ssh configuration")
		case name == "password":
			methods = append(methods, ssh.PasswordCallback(h.password))
		case h.target.Password == "":
			methods = append(methods, ssh.KeyboardInteractive(h.interview))
		default:
			methods = append(methods, ssh.KeyboardInteractive(h.challenge()))
		}
	}
	return methods
}

func (h *handshake) password() (string, error) {
	return h.secret(fmt.Sprintf("%s@%s's password: ", h.User, h.HostName))
}

// secret returns the host's password. If it has none, as a jump host never does, a person is asked.
func (h *handshake) secret(question string) (secret string, err error) {
	switch {
	case h.keyChanged:
		return "", errors.New("the password was not sent, because the host's key has changed: remove the old one with ssh-keygen -R")
	case h.foreignKey && hasSystemSSH():
		return "", errors.New("the password was not sent, because a key has yet to be tried")
	case h.target.Password != "":
		h.passwordSent = true
		return h.target.Password, nil
	case !h.passwordSent && h.systemHasOtherWays() && hasSystemSSH():
		return "", errors.New("no password was asked for, because other ways to log in have yet to be tried")
	}
	h.withPerson(func() { secret, err = askSecret(h.ctx, printable(question)) })
	h.passwordSent = h.passwordSent || err == nil
	return secret, err
}

// interview puts each of the host's questions, such as for a one-time code, to a person.
func (h *handshake) interview(name, instruction string, questions []string, _ []bool) (answers []string, err error) {
	preamble := strings.TrimLeft(name+"\n"+instruction+"\n", "\n")
	for _, question := range questions {
		answer, err := h.secret(fmt.Sprintf("(%s@%s) %s%s", h.User, h.HostName, preamble, question))
		if err != nil {
			return nil, err
		}
		answers, preamble = append(answers, answer), ""
	}
	return answers, nil
}

// challenge gives the password to the first hidden prompt, and to no other.
func (h *handshake) challenge() ssh.KeyboardInteractiveChallenge {
	answered := false
	return func(_, _ string, questions []string, echoed []bool) ([]string, error) {
		if len(questions) == 0 {
			return nil, nil
		}
		if answered || len(questions) > 1 || echoed[0] {
			return nil, fmt.Errorf("the host asks for more than a password: %q", questions)
		}
		answered = true
		password, err := h.password()
		return []string{password}, err
	}
}
