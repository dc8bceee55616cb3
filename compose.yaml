# Settings go in a .env file beside this one; docs/deployment.md lists them.
services:
  fuzzyapp:
    build: .
    ports:
      - "127.0.0.1:8501:8501"
    env_file:
      - path: .env
        required: false
    read_only: true
    tmpfs:
      - /tmp
    mem_limit: 4g
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    restart: unless-stopped
