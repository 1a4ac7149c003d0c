package decrypt

// Merge combines documents as Helm combines values files: maps merge key by
// key, and anything else, null included, replaces what came before.
func Merge(docs ...*Node) *Node {
	first := len(docs)
	for first > 0 && docs[first-1].Kind == Map {
		first--
	}
	switch {
	case len(docs) == 0:
		return &Node{Kind: Map}
	case first >= len(docs)-1:
		return docs[len(docs)-1]
	}
	out := &Node{Kind: Map}
	layers := map[string][]*Node{}
	for _, doc := range docs[first:] {
		for i, key := range doc.Keys {
			if layers[key] == nil {
				out.Keys = append(out.Keys, key)
			}
			layers[key] = append(layers[key], doc.Items[i])
		}
	}
	for _, key := range out.Keys {
		out.Items = append(out.Items, Merge(layers[key]...))
	}
	return out
}
