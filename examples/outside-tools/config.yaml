# For gateway/config.yaml. A server is left out until its token is in .env.
mcp_servers:
  web:
    url: http://localhost:4101/mcp
    auth_type: bearer_token
    auth_value: os.environ/WEB_TOKEN
  ssh:
    url: http://localhost:4102/mcp
    auth_type: bearer_token
    auth_value: os.environ/SSH_TOKEN
  containers:
    url: http://localhost:4103/mcp
    auth_type: bearer_token
    auth_value: os.environ/CONTAINERS_TOKEN
  database:
    url: http://localhost:4104/mcp
    auth_type: bearer_token
    auth_value: os.environ/DATABASE_TOKEN
  mail:
    url: http://localhost:4105/mcp
    auth_type: bearer_token
    auth_value: os.environ/MAIL_TOKEN
