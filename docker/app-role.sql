-- PostgreSQL's image runs this once. The API and the workers connect as this role, which owns nothing.
\getenv password APP_PASSWORD
CREATE ROLE settle_app LOGIN PASSWORD :'password';
