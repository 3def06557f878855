-- scripts/setup, with a PATH on which the package tools and sudo are mocks.
local T = require "support"

local apt = {
  ["dpkg-query"] = "echo installed gcc; echo config-files make",
  ["apt-get"] = 'echo "apt-get $*"',
  ["apt-cache"] = "echo '  Candidate: 21.10-1'",
}

local function run_setup(arguments, ...)
  local folder, mocks = T.temp_dir(), { id = "echo 1000" }
  for _, more in ipairs { ... } do
    for name, body in pairs(more) do mocks[name] = body end
  end
  for name, body in pairs(mocks) do T.write_file(folder .. "/" .. name, "#!/bin/sh\n" .. body .. "\n") end
  local link = 'chmod +x *; for tool in bash comm env paste sed sort true; do ln -s "$(which $tool)" .; done'
  assert.equal(0, T.run({ "sh", "-ec", link }, { cwd = folder }).status)
  local result = T.run({ T.root .. "/scripts/setup", table.unpack(arguments) }, { env = { PATH = folder } })
  assert.equal("", result.out)
  return result.status, result.err
end

describe("scripts/setup", function()
  local sudo = { sudo = 'printf "sudo "; exec "$@"' }

  it("installs only what is missing, through sudo unless it is root", function()
    local status, said = run_setup({ "run" }, apt, sudo)
    assert.equal(0, status)
    assert.matches("sudo apt%-get %-qq update\nsudo apt%-get %-qq install %-y [^\n]* make ", said)
    assert.not_matches("gcc", said)
    status, said = run_setup({ "run" }, apt, sudo, { id = "echo 0" })
    assert.equal(0, status)
    assert.matches("\napt%-get %-qq install", said)
    assert.not_matches("sudo", said)
  end)

  it("goes on without an optional package that the distribution lacks", function()
    assert.matches("install %-y [^\n]* oclgrind ", select(2, run_setup({ "test" }, apt, sudo)))
    local status, said = run_setup({ "test" }, apt, sudo, { ["apt-cache"] = "echo '  Candidate: (none)'" })
    assert.equal(0, status)
    assert.not_matches("oclgrind", said:match("install %-y [^\n]* make [^\n]*"))
  end)

  it("says why it cannot, and what root must run", function()
    for cause, mocks in pairs {
      ["there is no sudo"] = {},
      ["sudo was refused"] = { sudo = "exit 1" },
      ["apt%-get failed"] = { sudo = sudo.sudo, ["apt-get"] = "exit 100" },
    } do
      local status, said = run_setup({ "run" }, apt, mocks)
      assert.equal(1, status)
      assert.matches(cause .. ". As root, run:\n  apt%-get update && apt%-get install [^\n]* make ", said)
    end
  end)

  it("lists each package once on a system without apt, and lets the build go on", function()
    local status, said = run_setup { "test", "lint" }
    assert.equal(0, status)
    assert.matches("no apt.* pocl%-opencl%-icd ", said)
    assert.equal(1, select(2, said:gsub("oclgrind", "")))
  end)
end)
