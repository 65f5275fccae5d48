package turn

// proposeCommit keeps the message of a commit that the model made in the mirror.
func (j job) proposeCommit(string) {}
