"""From a question to calls, by what each tool declares. A call is made only if every word is explained."""
