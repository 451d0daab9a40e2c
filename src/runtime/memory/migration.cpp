#include "runtime/memory/migration.h"

#include "runtime/objects/queue.h"

namespace weft {
namespace {

class Migration final : public Job {
public:
  Migration(DeviceMemory* memory, std::vector<BufferUse> uses, std::unique_ptr<Job> job)
      : memory_(memory), uses_(std::move(uses)), job_(std::move(job)) {}

  void start(Event& event) override {
    if (!job_) event.markRunning();
    cl_int status = migrate(event.context());
    if (!job_) return event.end(status);
    status == CL_COMPLETE ? job_->start(event) : job_->abandon(event, status);
  }

  bool lingers(Event& event, cl_int status) override { return job_ && job_->lingers(event, status); }
  Streaming streaming() const override { return job_ ? job_->streaming() : Streaming::None; }
  void describe(trace::Label& label) const override {
    if (job_) job_->describe(label);
  }
  void account(profile::Entry& entry) const override {
    if (job_) job_->account(entry);
  }

private:
  cl_int migrate(const Context& context) noexcept try {
    // What is read comes first, in case the command overwrites it too.
    for (bool overwrites : {false, true})
      for (const BufferUse& use : uses_)
        if (Residence* residence = use.buffer->residence();
            residence && (use.access == Access::Overwrite) == overwrites)
          residence->acquire(memory_, use.buffer->offsetInRoot() + use.offset, use.size, use.access);
    return CL_COMPLETE;
  } catch (const Error& error) {
    context.reportError(error.what());
    return error.code();
  } catch (const std::bad_alloc&) {
    return CL_OUT_OF_HOST_MEMORY;
  }

  DeviceMemory* memory_;
  std::vector<BufferUse> uses_;
  std::unique_ptr<Job> job_;
};

} // namespace

std::unique_ptr<Job> withMigration(DeviceMemory* memory, std::vector<BufferUse> uses,
                                   std::unique_ptr<Job> job) {
  return std::make_unique<Migration>(memory, std::move(uses), std::move(job));
}

} // namespace weft
