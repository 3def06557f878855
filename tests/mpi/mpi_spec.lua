local cl, T = require "clune", require "support"

-- Ranks talk through shared memory, and to their launcher through the loopback interface.
local function on_this_machine(variables)
  local all = { UCX_TLS = "self,sm", HWLOC_COMPONENTS = "-opencl,-gl" }
  for name, value in pairs(variables or {}) do all[name] = value end
  return { env = all, timeout = 200 }
end

local function mpirun(ranks, words, variables)
  return T.run({ "mpirun.mpich", "-launcher", "fork", "-hosts", "127.0.0.1", "-iface", "lo", "-n", tostring(ranks),
    table.unpack(words) }, on_this_machine(variables))
end

local function run_code(ranks, code, variables)
  return mpirun(ranks, { T.program, "-e", "local mpi = require 'clune.mpi'; " .. code }, variables)
end

local function assert_lines(result, count, pattern)
  assert.equal(0, result.status, result.out .. result.err)
  assert.equal(count, select(2, result.out:gsub(pattern, "")), result.out)
end

local function assert_failed(result, text)
  assert.is_true(result.status ~= 0 and result.status ~= 124, "status " .. result.status)
  assert.matches(text, result.err, 1, true)
end

describe("clune.mpi", function()
  local ranks = T.root .. "/tests/mpi/ranks.lua"

  it("is one rank of one without a launcher", function()
    assert_lines(T.clune({ ranks }, on_this_machine()), 1, "rank 0 of 1 is done")
  end)

  it("moves and combines values among three ranks, which fill one empty cache", function()
    local cache = T.temp_dir()
    assert_lines(mpirun(3, { T.program, ranks }, { CLUNE_CACHE_DIR = cache }), 3, "of 3 is done")
    assert_lines(mpirun(3, { T.program, ranks }, { CLUNE_CACHE_DIR = cache }), 3, "after 0 compiles")
  end)

  it("ends the job with the message of a rank that fails", function()
    assert_failed(run_code(3, "if mpi.rank == 1 then error('out of cheese') end; mpi.receive(1)"), "out of cheese")
  end)

  it("tells a collective that a rank has gone", function()
    assert_failed(run_code(2, "if mpi.rank == 0 then mpi.barrier() end"), "rank 1 has ended its script")
  end)

  it("tells a message that its rank has gone, and lets the others go on", function()
    local result = run_code(3, [[
      local large = cl.frombytes(("x"):rep(40 << 20), "uint8")
      if mpi.rank == 1 then return mpi.send(cl.array { 7 }, 0) end
      for _, call in ipairs { { mpi.send, large, 1 }, { mpi.exchange, large, 1 }, { mpi.receive, 1 } } do
        if mpi.rank == 0 and call[1] == mpi.receive then assert(mpi.receive(1)[1] == 7) end
        io.write(select(2, pcall(table.unpack(call, 1, call[1] == mpi.exchange and 4 or nil))) .. "\n")
      end
      assert(mpi.exchange(large, 2 - mpi.rank, 2 - mpi.rank).size == 40 << 20)]])
    assert_lines(result, 4, "is sending, but rank 1 has ended its script")
    assert_lines(result, 2, "is receiving, but rank 1 has ended its script")
  end)

  it("refuses to be one rank of one under a launcher that started more", function()
    for _, variable in ipairs { "PMI_SIZE", "OMPI_COMM_WORLD_SIZE" } do
      local result = T.clune({ "-e", "pcall(require, 'clune.mpi'); require 'clune.mpi'" },
        on_this_machine { [variable] = "4" })
      assert_failed(result, ("the launcher started 4 processes (%s)"):format(variable))
    end
  end)

  it("ends the job after a transfer that failed half way, even if the script goes on", function()
    local result = run_code(2, [[
      if mpi.rank == 0 then return mpi.send(cl.frombytes(("x"):rep(5 << 20), "uint8"), 1) end
      local small = cl.open { memory_limit = 1 << 20 }
      print(pcall(mpi.exchange, small.array { 1 }, nil, 0))
      print(pcall(mpi.barrier))]])
    assert_failed(result, "rank 1 of 2 failed")
    assert.matches("out of device memory.*out of step", result.out)
  end)

  it("leaves MPI to a host that started it", function()
    local modules = T.program:gsub("[^/]*$", "lua/?.so")
    local result = mpirun(2, { (assert(os.getenv("MPI_HOST"))) }, { LUA_CPATH = modules })
    assert_lines(result, 4, "stopped here")
    assert_lines(result, 2, "the host received 42")
  end)

  local is_pocl = #cl.devices() == 1 and cl.device().platform:find("Portable")
  ;(is_pocl and it or pending)("gives a machine's devices to its ranks in turn", function()
    -- Newer versions of PoCL call these two cpu-minimal and cpu.
    local code = "local name = cl.device().name:gsub('^cpu%-minimal', 'basic'):gsub('^cpu', 'pthread') "
      .. "io.write(('%d %s\\n'):format(mpi.rank, name))"
    local result = run_code(3, code, { POCL_DEVICES = "basic pthread", CLUNE_DEVICE = false })
    assert_lines(result, 2, "[02] basic")
    assert_lines(result, 1, "1 pthread")
    assert_lines(run_code(3, code, { POCL_DEVICES = "basic pthread", CLUNE_DEVICE = "2" }), 3, "%d pthread")
  end)

  ;(T.long and it or pending)("sends more than 2 GiB", function()
    assert_lines(run_code(2, [[
      local n = (1 << 31) + 5
      if mpi.rank == 0 then
        local a = cl.zeros(n, "uint8")
        a[1], a[n] = 3, 7
        mpi.send(a, 1)
      else
        local a = mpi.receive(0)
        print(a.size, a[1], a[n - 1], a[n])
      end]], { CLUNE_MEMORY_LIMIT = "3G" }), 1, "2147483653\t3\t0\t7")
  end)

  it("has a benchmark that runs", function()
    local modules = T.program:gsub("[^/]*$", "lua/?.so")
    assert_lines(mpirun(2, { assert(os.getenv("MPI_BENCH")), "1" }, { LUA_CPATH = modules }), 1, "ratio")
  end)
end)

describe("the heat example", function()
  local function plate(ranks)
    local path = T.temp_dir() .. "/plate.npy"
    assert_lines(mpirun(ranks, { T.program, T.root .. "/scripts/examples/heat_mpi.lua", "31", "20", path }),
      1, "on " .. ranks .. " ranks")
    return cl.load(path)
  end

  it("gives one process's result on 1, 2 and 4 ranks", function()
    local alone = plate(1)
    T.assert_numpy(alone, [[
      x, y = np.meshgrid(np.arange(1, 32), np.arange(1, 32))
      u = np.pad((np.hypot(x - 12.4, y - 15.5) < 6.2) * 100.0, 1)
      for _ in range(20):
          u[1:-1, 1:-1] += 0.2 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * u[1:-1, 1:-1])
      u[1:-1, 1:-1] ]], {}, { atol = 1e-3, dtype = false })
    T.assert_array(plate(2), alone)
    T.assert_array(plate(4), alone)
  end)
end)
