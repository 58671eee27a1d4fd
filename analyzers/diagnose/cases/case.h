#pragma once

#include "analyzers/diagnose/blame/tally.h"
#include "analyzers/diagnose/hangs/standstill.h"
#include "analyzers/diagnose/steps/steps.h"
#include "analyzers/report/report.h"

namespace gapscope {

// All that is known of one finding before it is put into words. Evidence and advice are functions of it.
struct Case {
  const Tally* tally = nullptr;
  const DeviceGaps* device = nullptr;  // the one that lost most
  Ns span = 0;                         // of its phase, over all devices
  Finding figures;                     // all fields but the prose

  Cause cause = Cause::kUnknown;
  Cause doing = Cause::kUnknown;  // what the culprit did, where the cause is that of something larger
  Basis basis = {};
  Task task = Task::kUntold;
  Link::Kind link = Link::Kind::kNone;
  Language language = Language::kNative;  // of the culprit's process
  bool awaits_child = false;
  bool matters = false;  // large enough to be reported in full

  std::string called_operator;  // the outermost one around the culprit
  std::string annotation;       // the innermost
  // The library frames in the stacks of the culprit and of the launching thread, each with its share of the time.
  std::map<std::string, double> labels;
  const Standstill* hang = nullptr;  // if this is one
  const LoggedEvents::Series* logged = nullptr;

  // The smaller findings that strike together with this one, and the gain of all.
  std::vector<const Tally*> companions;
  double gain_with_companions = 0;

  // Blank if there is none.
  const Actor& culprit() const {
    static const Actor kNobody;
    return figures.culprit ? *figures.culprit : kNobody;
  }
  bool is_on_other_thread() const { return figures.chain.size() > 1; }
  bool is_in_other_process() const { return is_on_other_thread() && figures.chain.front().pid != culprit().pid; }
  bool strikes_every_step() const { return figures.cadence && figures.cadence->every_steps == 1; }
};

// What holds for all the cases of a trace.
struct Setting {
  const std::vector<DeviceGaps>& devices;
  const std::vector<Steps>& steps;  // of `devices`, one for one
  const Report& summary;            // with its devices and its verdict
  const Standstill* hang = nullptr;
  bool lacks_kernels = false;  // so any gap may have been full of them
};

// One for each tally, in order.
std::vector<Case> cases_of(const IndexedTrace& index, const std::vector<Tally>& tallies, const Setting& setting,
                           unsigned jobs);

}  // namespace gapscope
