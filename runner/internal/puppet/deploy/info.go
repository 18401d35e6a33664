package deploy

import (
	"cmp"
	"encoding/json"
)

// deployInfo is the content of .r10k-deploy.json, which config_version scripts read. It has no times, so equal code is equal.
func (p *plan) deployInfo() []byte {
	type module struct {
		Name    string `json:"name"`
		Version string `json:"version"`
		SHA     string `json:"sha,omitempty"`
	}
	info := struct {
		Name      string   `json:"name"`
		Signature string   `json:"signature"`
		Success   bool     `json:"deploy_success"`
		Modules   []module `json:"module_deploys"`
	}{cmp.Or(p.source.Environment, p.revision.Branch, p.environment), p.revision.Commit, true, []module{}}
	for _, part := range p.parts {
		if part.installs() {
			info.Modules = append(info.Modules, module{part.Name, cmp.Or(part.version, part.commit), part.commit})
		}
	}
	content, _ := json.MarshalIndent(info, "", "  ") // it holds only text
	return append(content, '\n')
}
