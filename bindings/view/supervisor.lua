-- Running a demo's code for a window: saying what takes long, stopping code that is stuck, and
-- turning an error into a report.
local cl = require "clune"
local failure = require "clune.view.failure"
local system = require "clune.view.system"

local supervisor = {}

-- Seconds before the first notice, and before Lua that builds nothing is called by its line.
local first_notice, stuck_after = 0.3, 0.25

---@param app clune.view.App
---@return integer
local function builds_of(app)
  local context = app.session and app.session.demo.context or cl
  return system.default_builds() + (context ~= cl and context.stats().compiles or 0)
end

---@param count integer
---@return string
local function building_text(count)
  return ("Building kernels: %d built. Esc closes"):format(count)
end

---Calls `action`. It is stopped if the window is dismissed, or if it takes long and a file is
---saved.
---@param app clune.view.App
---@param action function
---@return "closed"|"edited"|nil
function supervisor.watch(app, action)
  local window, warm, start = app.window, app.pace.warm, cl.now()
  local patience = 1 + 2 * (warm and app.pace.cost or 0)
  local first_builds, outcome = builds_of(app), nil
  local builds, quiet_since = first_builds, start
  window:notice(
    warm and "Working. Esc closes" or building_text(0),
    warm and patience or first_notice
  )
  local function look(place)
    local now, count = cl.now(), builds_of(app)
    if count ~= builds then
      builds, quiet_since = count, now
      window:notice(building_text(count - first_builds), first_notice)
    elseif place and now - quiet_since > stuck_after then
      window:notice(("Still running %s. Esc closes"):format(place:match("[^/]*$")), math.huge)
    end
    outcome = window:dismissed() and "closed"
      or now - start > patience and app.source:changed() and "edited"
      or nil
    return outcome ~= nil
  end
  system.watch(action, look, not warm)
  return outcome
end

---Raises the error instead, if nobody is there to mend it.
---@param app clune.view.App
---@param problem clune.view.Failure
---@return table # for overlays.error
function supervisor.report(app, problem)
  local demo = app.session and not app.unloaded and app.session.demo
  if demo and demo.still then error(failure.text(problem), 0) end
  if demo and not problem.message:find(":%d+:") then
    local draw = debug.getinfo(demo.draw, "S")
    problem.message = ("%s:%d: %s"):format(draw.short_src, draw.linedefined, problem.message)
  end
  local text = failure.text(problem)
  if failure.is_interrupt(problem) then error(problem.message, 0) end
  if app.options.frames then error(text, 0) end
  if not (app.report and app.report.text == text) then
    io.stderr:write("clune view: ", text, "\n")
  end

  local path, line = failure.place(problem, app.source.stamps)
  local name = (path or app.source.path or app:title()):match("[^/]*$")
  return {
    text = text,
    line = line,
    excerpt = path and line and failure.excerpt(path, line) or {},
    heading = line and ("Error in %s, line %d"):format(name, line) or "Error in " .. name,
    advice = app.source.path
        and "Save the file to try again. Parameters, state and buffers are kept."
      or "Change a parameter, or press R, to try again.",
  }
end

return supervisor
