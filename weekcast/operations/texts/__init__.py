"""Work on files of posts, articles and terms, with no deployment: tags, lexicons, keywords, topics and syndromes."""
