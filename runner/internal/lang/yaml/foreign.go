package yaml

import "gopkg.in/yaml.v3"

// FirstNode parses a file of another program's, which reads only its first document and gives tags their meaning.
// It returns the root, or nil if there is none. Messages quote nothing of text that came out of a vault.
func FirstNode(text, name string, encrypted bool) (*yaml.Node, error) {
	documents, err := (&source{text: text, name: name, encrypted: encrypted}).documents()
	if err != nil || len(documents) == 0 || len(documents[0].Content) == 0 {
		return nil, err
	}
	return documents[0].Content[0], nil
}

// First is Parse for the first document of a file. Positions carry name as their file.
func First(text, name string) (any, error) {
	s := &source{text: text, name: name}
	documents, err := s.documents()
	if err != nil || len(documents) == 0 {
		return nil, err
	}
	return s.build(documents[0])
}
