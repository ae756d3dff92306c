# The image for the Job and the job matrix in docs/ci.md:   docker build --tag probate .
# Or only the archive, on a machine that is not Debian:     docker build --target archive --output . .

FROM debian:12 AS build
COPY . /probate
RUN /probate/scripts/archive /archive \
  && mkdir /unpacked \
  && tar --extract --strip-components 1 --directory /unpacked --file /archive/probate-*.tar.gz

FROM scratch AS archive
COPY --from=build /archive/ /

FROM debian:12-slim
# For a cluster whose certificate is from a public authority.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /unpacked/ /opt/probate/
ENV PATH=/opt/probate/bin:$PATH
CMD ["probate", "--help"]
