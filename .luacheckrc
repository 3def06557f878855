std = "lua54"
max_line_length = 100
read_globals = { "cl" } -- the clune program defines it
exclude_files = { "build", "build-*" }

files["tests"] = { std = "+busted", max_line_length = 120 }
for _, path in ipairs { "bindings/script", "demos/embed/love/main.lua", "tests/embed/luajit" } do
  files[path] = { std = "luajit" }
end
-- Definitions for editors: empty functions, and annotations that cannot be wrapped.
files["bindings/types"] = { globals = { "cl" }, unused = false, max_comment_line_length = false }
