#include "analyzers/render/perfetto/track_writer.h"

#include <protozero/pbf_writer.hpp>

#include "analyzers/report/words/terminal.h"

namespace gapscope::perfetto {
namespace {

using Message = protozero::pbf_writer;

// Field numbers and values, by message, from Perfetto's protos/perfetto/trace.
enum TraceField { kPacket = 1 };
enum PacketField {
  kTimestamp = 8,
  kSequenceId = 10,
  kTrackEvent = 11,
  kInternedData = 12,
  kSequenceFlags = 13,
  kTrackDescriptor = 60
};
enum SequenceFlag { kStateCleared = 1, kNeedsState = 2 };
enum DescriptorField { kUuid = 1, kTrackName = 2, kProcess = 3, kThread = 4, kParentUuid = 5, kDescription = 14 };
enum TaskField { kPid = 1, kTid = 2, kThreadName = 5, kProcessName = 6 };
enum EventField { kAnnotation = 4, kType = 9, kNameId = 10, kTrackUuid = 11, kFlowIds = 47, kTerminatingFlowIds = 48 };
enum EventType { kSliceBegin = 1, kSliceEnd = 2, kInstant = 3 };
enum AnnotationField { kAnnotationText = 6, kAnnotationName = 10 };
enum InternedField { kEventNames = 2 };
enum EventNameField { kInternedId = 1, kInternedText = 2 };

}  // namespace

template <typename Fill>
void TrackWriter::packet(const Fill& fill) {
  buffer_.clear();
  {
    Message trace(buffer_);
    Message message(trace, kPacket);
    message.add_uint32(kSequenceId, 1);
    fill(message);
  }
  out_ << buffer_;
}

template <typename Fill>
TrackId TrackWriter::descriptor(const Fill& fill) {
  packet([&](Message& message) {
    if (tracks_ == 0) message.add_uint32(kSequenceFlags, kStateCleared);
    Message track(message, kTrackDescriptor);
    track.add_uint64(kUuid, ++tracks_);
    fill(track);
  });
  return TrackId{tracks_};
}

template <typename Fill>
void TrackWriter::event(TrackId track, Ns time, int type, const std::string* name, const Fill& fill) {
  const size_t known = names_.size();
  const auto id = static_cast<uint64_t>(name != nullptr ? names_.intern(*name) : StringId::kEmpty);
  packet([&](Message& message) {
    message.add_uint64(kTimestamp, std::max<Ns>(0, time + shift_));
    if (id != 0) message.add_uint32(kSequenceFlags, kNeedsState);
    if (id == known) {
      Message interned(message, kInternedData);
      Message entry(interned, kEventNames);
      entry.add_uint64(kInternedId, id);
      entry.add_string(kInternedText, printable(names_[static_cast<StringId>(id)]));
    }
    Message body(message, kTrackEvent);
    body.add_enum(kType, type);
    body.add_uint64(kTrackUuid, static_cast<uint64_t>(track));
    if (id != 0) body.add_uint64(kNameId, id);
    fill(body);
  });
}

TrackId TrackWriter::add_track(TrackId parent, const std::string& name, const std::string& description) {
  return descriptor([&](Message& track) {
    track.add_string(kTrackName, printable(name));
    if (parent != TrackId::kRoot) track.add_uint64(kParentUuid, static_cast<uint64_t>(parent));
    if (!description.empty()) track.add_string(kDescription, description);
  });
}

TrackId TrackWriter::add_process(int64_t pid, const std::string& name) {
  return descriptor([&](Message& track) {
    Message process(track, kProcess);
    process.add_int32(kPid, static_cast<int32_t>(pid));
    process.add_string(kProcessName, printable(name));
  });
}

TrackId TrackWriter::add_thread(int64_t pid, int64_t tid, const std::string& name) {
  return descriptor([&](Message& track) {
    Message thread(track, kThread);
    thread.add_int32(kPid, static_cast<int32_t>(pid));
    thread.add_int32(kTid, static_cast<int32_t>(tid));
    thread.add_string(kThreadName, printable(name));
  });
}

void TrackWriter::begin(TrackId track, Ns time, const std::string& name, const Notes& notes) {
  event(track, time, kSliceBegin, &name, [&](Message& body) {
    for (const auto& [key, text] : notes) {
      if (text.empty()) continue;
      Message note(body, kAnnotation);
      note.add_string(kAnnotationName, key);
      note.add_string(kAnnotationText, printable(text));
    }
  });
}

void TrackWriter::end(TrackId track, Ns time) {
  event(track, time, kSliceEnd, nullptr, [](Message&) {});
}

void TrackWriter::mark(TrackId track, Ns time, const std::string& name, uint64_t flow, bool ends_flow) {
  event(track, time, kInstant, &name,
        [&](Message& body) { body.add_fixed64(ends_flow ? kTerminatingFlowIds : kFlowIds, flow); });
}

void Lanes::close_until(Lane& lane, Ns time) {
  for (; !lane.open_ends.empty() && lane.open_ends.back() <= time; lane.open_ends.pop_back())
    writer_.end(lane.track, lane.open_ends.back());
}

void Lanes::add(const Interval& when, const std::string& name, const Notes& notes) {
  auto lane = lanes_.begin();
  for (; lane != lanes_.end(); ++lane) {
    close_until(*lane, when.start);
    if (lane->open_ends.empty() || (may_nest_ && when.end <= lane->open_ends.back())) break;
  }
  if (lane == lanes_.end()) lane = lanes_.insert(lane, {writer_.add_track(parent_, name_)});
  writer_.begin(lane->track, when.start, name, notes);
  lane->open_ends.push_back(when.end);
}

void Lanes::finish() {
  for (Lane& lane : lanes_) close_until(lane, kForever);
}

}  // namespace gapscope::perfetto
