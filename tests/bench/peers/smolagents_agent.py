"""smolagents with its page tool. Arguments: the question, and the model's URL."""

import sys

from smolagents import OpenAIServerModel, ToolCallingAgent, VisitWebpageTool

question, url = sys.argv[1:]
model = OpenAIServerModel("scripted", api_base=url, api_key="none")
print(ToolCallingAgent([VisitWebpageTool()], model, verbosity_level=0).run(question))
