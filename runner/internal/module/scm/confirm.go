package scm

import (
	"errors"
	"io"
)

// AsksToConfirm is a request's payload. The git module then opens the controller's stream that is named by the commit which
// the version stands for, before it changes anything. The controller refuses a commit that is not the reviewed one.
const AsksToConfirm = "confirm"

func (j *checkout) confirm(commit string) error {
	if string(j.call.Payload) != AsksToConfirm || j.target.commit == "" || commit == j.confirmed {
		return nil
	}
	j.confirmed = commit
	answer, err := j.call.Peer.Open(commit)
	if err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, answer)
	return errors.Join(err, answer.Close())
}
