package wire

import (
	"time"

	"hoist/runner/internal/base/value"
)

// Probes is the module that runs other requests in turn, each on a host that refuses all but reading. It begins once the request
// with its ticket has ended, and has changed nothing.
// Its result has theirs under AnswersKey, up to the first that failed, was refused or found something to change.
const (
	Probes     = "_probes"
	AnswersKey = "answers"
)

// ProbeTime is how long the agent works at one set of probes. It then answers with what it has.
const ProbeTime = 500 * time.Millisecond

// MaxProbedFile is the size of the largest file that is read ahead. Reading one cannot be cut short.
const MaxProbedFile = 16 << 20

// Probe is a request as it is sent ahead. Two are equal if a module would do the same for both.
type Probe string

// ProbeOf leaves out the content, for which the payload has a checksum, and what asks about the host and not of the module.
func ProbeOf(request Request) (Probe, error) {
	request.Content, request.Pythons = nil, nil
	encoded, err := EncodeRequest(request)
	return Probe(encoded), err
}

// ProbesRequest returns the request that carries probes.
func ProbesRequest(ticket uint64, probes []Probe) (Request, error) {
	payload, err := Pack(probes)
	return Request{Module: Probes, Ticket: ticket, Payload: payload, IfCurrent: true}, err
}

// Answers returns the replies in that of a ProbesRequest.
func (r Reply) Answers() []Reply {
	var answers []Reply
	for _, answer := range value.Listify(r.Data.At(AnswersKey)) {
		data, _ := answer.(*value.Map)
		reply := ReadReply(data)
		if !reply.ChangedNothing() {
			break
		}
		answers = append(answers, reply)
	}
	return answers
}
