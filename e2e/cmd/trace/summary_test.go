package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSummarize(t *testing.T) {
	assert.Equal(t, `h1 | ok on db | web : show | item=a | {"msg": [1, "b,"]}
h1 | included | handler more
h1 | recap ok=10 changed=1
h2 | unreachable | web : show
h2 | included | handler more
`, summarize(`
TASK [web : show] ***
fatal: [h2]: UNREACHABLE! => {"msg": "gone"}
ok: [h1 -> db(127.0.0.1)] => (item=a) => {
    "msg": [
        1,
        "b,"
    ]
}

RUNNING HANDLER [more] [CHECK MODE] ***
included: /x.yml for h1, h2

PLAY RECAP ***
h1                         : ok=10   changed=1    unreachable=0
`))
}
